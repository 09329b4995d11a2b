// The collectives and messages, on raw buffers.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "handles.hpp"

namespace gw = gangway;
using namespace c_api;

namespace {

template <class T = std::byte, class Void>
auto span_of(Void* data, std::size_t count) {
  using element = std::conditional_t<std::is_const_v<Void>, const T, T>;
  if (data == nullptr && count != 0) refuse("a buffer cannot be NULL unless it is empty");
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0) {
    refuse(fmt::format("a buffer of this type must be aligned to {} bytes", alignof(T)));
  }
  return std::span{static_cast<element*>(data), count};
}

using finisher = std::function<void(const gw::received&)>;

[[gnu::noinline]] gangway_request* handle_for(gw::request&& call, const finisher& finish) {
  return new gangway_request{.finish = finish, .call = std::move(call)};
}

/// Calls `start` with no argument to block, or with `nonblocking`.
template <class Start>
void run(gangway_request** started, Start start, const finisher& finish = {}) {
  if (started != nullptr) {
    *started = handle_for(start(gw::nonblocking), finish);
  } else if constexpr (std::is_void_v<decltype(start())>) {
    start();
    if (finish) finish({});
  } else {
    const gw::received result = start();
    if (finish) finish(result);
  }
}

/// For a call that takes the group and then the mode, if any.
template <class Call>
gangway_status run_on(gangway_group* group, gangway_request** started, Call call) {
  return guarded([&] { run(started, [&](auto... mode) { return call(members_of(group), mode...); }); });
}

template <class T, class Use>
void with_reduction(gangway_reduction how, Use use) {
  if (how == GANGWAY_SUM) return use(T{}, gw::sum);
  if (how == GANGWAY_PRODUCT) return use(T{}, gw::product);
  if (how == GANGWAY_MIN) return use(T{}, gw::min);
  if (how == GANGWAY_MAX) return use(T{}, gw::max);
  if constexpr (std::is_integral_v<T>) {
    if (how == GANGWAY_BIT_AND) return use(T{}, gw::bit_and);
    if (how == GANGWAY_BIT_OR) return use(T{}, gw::bit_or);
    if (how == GANGWAY_BIT_XOR) return use(T{}, gw::bit_xor);
    refuse("integers can be reduced only by sum, product, min, max and the bit operations");
  } else {
    if (how == GANGWAY_AVG) return use(T{}, gw::avg);
    refuse("floating-point numbers can be reduced only by sum, avg, product, min and max");
  }
}

/// Calls `use` with a value of the type, and the reduction.
template <class Use>
void with_type(gangway_type type, gangway_reduction how, Use use) {
  if (type == GANGWAY_INT8) return with_reduction<std::int8_t>(how, use);
  if (type == GANGWAY_UINT8) return with_reduction<std::uint8_t>(how, use);
  if (type == GANGWAY_INT16) return with_reduction<std::int16_t>(how, use);
  if (type == GANGWAY_INT32) return with_reduction<std::int32_t>(how, use);
  if (type == GANGWAY_UINT32) return with_reduction<std::uint32_t>(how, use);
  if (type == GANGWAY_INT64) return with_reduction<std::int64_t>(how, use);
  if (type == GANGWAY_UINT64) return with_reduction<std::uint64_t>(how, use);
  if (type == GANGWAY_FLOAT16) return with_reduction<gw::half>(how, use);
  if (type == GANGWAY_BFLOAT16) return with_reduction<gw::bfloat16>(how, use);
  if (type == GANGWAY_FLOAT32) return with_reduction<float>(how, use);
  if (type == GANGWAY_FLOAT64) return with_reduction<double>(how, use);
  refuse(fmt::format("{} is not a gangway_type", static_cast<int>(type)));
}

/// The arguments of any of the three calls that reduce.
struct reducing_call {
  enum { allreduce, reduce, reduce_scatter } kind;
  void* data;
  std::size_t count;
  const void* all = nullptr;
  int root = 0;
};

gangway_status run_reducing(gangway_group* group, const reducing_call& call, gangway_type type, gangway_reduction how,
                            gangway_request** started) {
  return guarded([&] {
    gw::process_group& members = members_of(group);
    with_type(type, how, [&]<class T>(T /*zero*/, auto reduction) {
      const auto data = span_of<T>(call.data, call.count);
      run(started, [&](auto... mode) {
        if (call.kind == reducing_call::allreduce) return members.allreduce(data, reduction, mode...);
        if (call.kind == reducing_call::reduce) return members.reduce(data, reduction, call.root, mode...);
        return members.reduce_scatter(span_of<T>(call.all, call.count * members.size()), data, reduction, mode...);
      });
    });
  });
}

finisher reporting_to(gangway_received* received) {
  if (received == nullptr) return {};
  return [received](const gw::received& result) { *received = {result.from, result.count}; };
}

std::size_t total_of(std::span<const std::size_t> sizes) { return std::reduce(sizes.begin(), sizes.end()); }

}  // namespace

gangway_status gangway_barrier(gangway_group* group, gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) { return members.barrier(mode...); });
}

gangway_status gangway_broadcast(gangway_group* group, void* data, size_t size, int root, gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    return members.broadcast(span_of(data, size), root, mode...);
  });
}

gangway_status gangway_allreduce(gangway_group* group, void* data, size_t count, gangway_type type,
                                 gangway_reduction how, gangway_request** started) {
  return run_reducing(group, {reducing_call::allreduce, data, count}, type, how, started);
}

gangway_status gangway_reduce(gangway_group* group, void* data, size_t count, gangway_type type, gangway_reduction how,
                              int root, gangway_request** started) {
  return run_reducing(group, {reducing_call::reduce, data, count, nullptr, root}, type, how, started);
}

gangway_status gangway_reduce_scatter(gangway_group* group, const void* all, void* own, size_t count, gangway_type type,
                                      gangway_reduction how, gangway_request** started) {
  return run_reducing(group, {reducing_call::reduce_scatter, own, count, all}, type, how, started);
}

gangway_status gangway_allgather(gangway_group* group, const void* own, void* all, size_t size,
                                 gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    return members.allgather(span_of(own, size), span_of(all, size * members.size()), mode...);
  });
}

gangway_status gangway_gather(gangway_group* group, const void* own, void* all, size_t size, int root,
                              gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    const std::size_t whole = members.rank() == root ? size * members.size() : 0;
    return members.gather(span_of(own, size), span_of(all, whole), root, mode...);
  });
}

gangway_status gangway_scatter(gangway_group* group, const void* all, void* own, size_t size, int root,
                               gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    const std::size_t whole = members.rank() == root ? size * members.size() : 0;
    return members.scatter(span_of(all, whole), span_of(own, size), root, mode...);
  });
}

gangway_status gangway_all_to_all(gangway_group* group, const void* outgoing, void* incoming, size_t size,
                                  gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    const std::size_t whole = size * members.size();
    return members.all_to_all(span_of(outgoing, whole), span_of(incoming, whole), mode...);
  });
}

gangway_status gangway_all_to_all_uneven(gangway_group* group, const void* outgoing, const size_t* outgoing_sizes,
                                         void* incoming, const size_t* incoming_sizes, gangway_request** started) {
  return guarded([&] {
    gw::process_group& members = members_of(group);
    const std::span sent{&required(outgoing_sizes, "outgoing_sizes"), members.roster().size()};
    const std::vector<std::size_t> expected{&required(incoming_sizes, "incoming_sizes"), incoming_sizes + sent.size()};
    const auto room = span_of(incoming, total_of(expected));
    const auto arrived = std::make_shared<gw::ragged<std::byte>>();
    const auto deliver = [arrived, expected, room](const gw::received& /*nothing*/) {
      for (std::size_t rank = 0; rank < expected.size(); ++rank) {
        if ((*arrived)[rank].size() == expected[rank]) continue;
        throw gw::error{gw::errc::mismatch,
                        fmt::format("all_to_all_uneven: rank {} has sent {} bytes, but {} were expected", rank,
                                    (*arrived)[rank].size(), expected[rank]),
                        static_cast<int>(rank)};
      }
      std::ranges::copy(arrived->values, room.begin());
    };
    const auto start = [&](auto... mode) {
      return members.all_to_all_uneven(span_of(outgoing, total_of(sent)), sent, *arrived, mode...);
    };
    run(started, start, deliver);
  });
}

gangway_status gangway_send(gangway_group* group, int to, const void* data, size_t size, int tag,
                            gangway_request** started) {
  return run_on(group, started, [&](gw::process_group& members, auto... mode) {
    return members.send(to, span_of(data, size), tag, mode...);
  });
}

gangway_status gangway_receive(gangway_group* group, int from, void* room, size_t size, int tag,
                               gangway_received* received, gangway_request** started) {
  const auto start = [&](auto... mode) { return members_of(group).receive(from, span_of(room, size), tag, mode...); };
  return guarded([&] { run(started, start, reporting_to(received)); });
}

gangway_status gangway_probe(gangway_group* group, int from, int tag, gangway_received* received,
                             gangway_request** started) {
  const auto start = [&](auto... mode) { return members_of(group).probe(from, tag, mode...); };
  return guarded([&] { run(started, start, reporting_to(received)); });
}
