#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "group/transports.hpp"

namespace support {

using values = std::vector<std::uint64_t>;
using counts = std::vector<std::size_t>;

/// Makes a call on a group, and checks the result against a naive reference. Every member derives the same plan from
/// the seed, so it can compute the others' data.
struct checked_call {
  gw::process_group& group;
  std::mt19937_64 plan;
  std::size_t length;
  bool in_background;
  int rank = group.rank();
  int size = group.size();
  int root = static_cast<int>(plan() % size);
  std::uint64_t salt = plan();

  /// The sum of a range of some members' data. Plain pointers keep it fast in an unoptimized build.
  values sum_over(int first_member, int last_member, std::size_t count, std::size_t first) const {
    values sums(count);
    auto* const into = sums.data();
    for (int member = first_member; member < last_member; ++member) {
      const std::uint64_t step = (salt + member) * 0x9e3779b97f4a7c15U | 1U;
      for (std::size_t index = 0; index < count; ++index) into[index] += (first + index + 1) * step;
    }
    return sums;
  }
  values sum_of(int members, std::size_t count, std::size_t first = 0) const {
    return sum_over(0, members, count, first);
  }
  values data_of(int member, std::size_t count, std::size_t first = 0) const {
    return sum_over(member, member + 1, count, first);
  }

  values joined(const std::function<values(int)>& part) const {
    values all;
    for (int member = 0; member < size; ++member) {
      const values next = part(member);
      all.insert(all.end(), next.begin(), next.end());
    }
    return all;
  }

  values everybody(const counts& sizes) const {
    return joined([&](int member) { return data_of(member, sizes[member]); });
  }

  /// What an earlier call might have left in a result.
  static gw::ragged<std::uint64_t> stale() { return {{1, 2, 3}, {0, 3}}; }

  /// Random counts, a third of which are 0.
  counts uneven() {
    counts drawn(size);
    for (auto& count : drawn) count = plan() % 3 == 0 ? 0 : plan() % (length + 2);
    return drawn;
  }

  static std::size_t total(const counts& sizes, std::size_t first = std::size_t(-1)) {
    return std::reduce(sizes.begin(), sizes.begin() + std::ptrdiff_t(std::min(first, sizes.size())));
  }

  /// Makes the call in blocking or non-blocking mode, as `in_background` says.
  void call(auto&& with_mode) const {
    if (in_background) return static_cast<void>(with_mode(gw::nonblocking).wait());
    with_mode();
  }

  void barrier() {
    call([&](auto... mode) { return group.barrier(mode...); });
  }

  void ring() {
    const values own = data_of(rank, length);
    const int before = (rank + size - 1) % size;
    values passed(length);
    auto arriving = group.receive(before, passed, 0, gw::nonblocking);
    call([&](auto... mode) { return group.send((rank + 1) % size, own, 0, mode...); });
    EXPECT(arriving.wait().from == before && passed == data_of(before, length));
  }

  void broadcast() {
    values data = data_of(rank, length);
    call([&](auto... mode) { return group.broadcast(data, root, mode...); });
    EXPECT(data == data_of(root, length));
  }

  void reduce() {
    values data = data_of(rank, length);
    call([&](auto... mode) { return group.reduce(data, gw::sum, root, mode...); });
    EXPECT(data == (rank == root ? sum_of(size, length) : data_of(rank, length)));
  }

  void allreduce() {
    values data = data_of(rank, length);
    call([&](auto... mode) { return group.allreduce(data, gw::sum, mode...); });
    EXPECT(data == sum_of(size, length));
  }

  void scan() {
    values data = data_of(rank, length);
    call([&](auto... mode) { return group.scan(data, gw::sum, mode...); });
    EXPECT(data == sum_of(rank + 1, length));
  }

  void gather() {
    const values own = data_of(rank, length);
    values all(rank == root ? length * size : 0);
    call([&](auto... mode) { return group.gather(own, all, root, mode...); });
    EXPECT(all == (rank == root ? everybody(counts(size, length)) : values{}));
  }

  void scatter() {
    const values all = rank == root ? everybody(counts(size, length)) : values{};
    values part(length);
    call([&](auto... mode) { return group.scatter(all, part, root, mode...); });
    EXPECT(part == data_of(rank, length));
  }

  void allgather() {
    const values own = data_of(rank, length);
    values all(length * size);
    call([&](auto... mode) { return group.allgather(own, all, mode...); });
    EXPECT(all == everybody(counts(size, length)));
  }

  void reduce_scatter() {
    const values wide = data_of(rank, length * size);
    values part(length);
    call([&](auto... mode) { return group.reduce_scatter(wide, part, gw::sum, mode...); });
    EXPECT(part == sum_of(size, length, rank * length));
  }

  void all_to_all() {
    const values wide = data_of(rank, length * size);
    values all(wide.size());
    call([&](auto... mode) { return group.all_to_all(wide, all, mode...); });
    EXPECT(all == joined([&](int member) { return data_of(member, length, rank * length); }));
  }

  void gather_uneven() {
    const counts sizes = uneven();
    const values own = data_of(rank, sizes[rank]);
    gw::ragged<std::uint64_t> all = stale();
    call([&](auto... mode) { return group.gather_uneven(own, all, root, mode...); });
    EXPECT(rank == root ? all.values == everybody(sizes) && all.counts() == sizes : all.values.empty());
  }

  void scatter_uneven() {
    const counts sizes = uneven();
    const values all = rank == root ? everybody(sizes) : values{};
    const counts known_to_root = rank == root ? sizes : counts{};
    values part = stale().values;
    call([&](auto... mode) { return group.scatter_uneven(all, known_to_root, part, root, mode...); });
    EXPECT(part == data_of(rank, sizes[rank]));
  }

  void allgather_uneven() {
    const counts sizes = uneven();
    const values own = data_of(rank, sizes[rank]);
    gw::ragged<std::uint64_t> all = stale();
    call([&](auto... mode) { return group.allgather_uneven(own, all, mode...); });
    EXPECT(all.values == everybody(sizes) && all.counts() == sizes);
  }

  void reduce_scatter_uneven() {
    const counts sizes = uneven();
    const values wide = data_of(rank, total(sizes));
    values part = stale().values;
    call([&](auto... mode) { return group.reduce_scatter_uneven(wide, sizes, part, gw::sum, mode...); });
    EXPECT(part == sum_of(size, sizes[rank], total(sizes, rank)));
  }

  void all_to_all_uneven() {
    std::vector<counts> sent(size);
    for (auto& row : sent) row = uneven();
    const values outgoing = data_of(rank, total(sent[rank]));
    gw::ragged<std::uint64_t> all = stale();
    call([&](auto... mode) { return group.all_to_all_uneven(outgoing, sent[rank], all, mode...); });
    EXPECT(all.values == joined([&](int from) { return data_of(from, sent[from][rank], total(sent[from], rank)); }));
    for (int from = 0; from < size; ++from) EXPECT(all[from].size() == sent[from][rank]);
  }

  void split() {
    const gw::process_group part = group.split(rank % 2);
    EXPECT(part.rank() == rank / 2);
  }
};

struct named_call {
  const char* name;
  void (checked_call::*make)();
};

inline constexpr auto all_calls = std::to_array<named_call>({
    {"broadcast", &checked_call::broadcast},
    {"reduce", &checked_call::reduce},
    {"allreduce", &checked_call::allreduce},
    {"scan", &checked_call::scan},
    {"barrier", &checked_call::barrier},
    {"ring", &checked_call::ring},
    {"gather", &checked_call::gather},
    {"scatter", &checked_call::scatter},
    {"allgather", &checked_call::allgather},
    {"reduce_scatter", &checked_call::reduce_scatter},
    {"all_to_all", &checked_call::all_to_all},
    {"gather_uneven", &checked_call::gather_uneven},
    {"scatter_uneven", &checked_call::scatter_uneven},
    {"allgather_uneven", &checked_call::allgather_uneven},
    {"reduce_scatter_uneven", &checked_call::reduce_scatter_uneven},
    {"all_to_all_uneven", &checked_call::all_to_all_uneven},
    {"split", &checked_call::split},
});

}  // namespace support
