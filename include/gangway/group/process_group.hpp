#pragma once

// Programs that use a group may rely on these standard headers, fmt and the public headers below.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <latch>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/group/detail/api/typed_call.hpp>
#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/half.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/ragged.hpp>
#include <gangway/group/received.hpp>
#include <gangway/group/reductions.hpp>
#include <gangway/group/request.hpp>
#include <gangway/group/roster.hpp>
#include <gangway/group/transport.hpp>

namespace gangway {
namespace detail {
class communicator;
}  // namespace detail

/// One member's handle on a group, as returned by `form_group` or passed in by a launcher.
///
/// Data is any contiguous range of a trivially copyable type. Each call returns the right result or throws `error`,
/// within the timeout. A lost member, a timeout or mismatched calls revoke the group: from then on, every call on every
/// member throws the first cause. With `nonblocking` as its last argument, a call returns a `request` instead of
/// waiting.
///
/// Any thread may make calls, and several at once, but all members must start a group's collectives in the same order.
/// Destroying the handle leaves the group.
class process_group {
  using blocking = detail::blocking_mode;
  using kind = detail::call_kind;
  using counts = std::span<const std::size_t>;
  template <class Range>
  using element_of = detail::element_of<Range>;
  template <class Range>
  using call = detail::typed_call<element_of<Range>>;

 public:
  process_group(process_group&&) noexcept;
  process_group& operator=(process_group&&) noexcept;
  ~process_group();

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(roster().size()); }
  std::uint64_t generation() const;
  const gangway::roster& roster() const { return *roster_; }

  /// Sets how long each later call on this group may take.
  void set_call_timeout(duration timeout);

  /// Messages with the same sender and tag arrive in order. A send of over 8 KiB may wait for the matching receive.
  /// `to` may be `nobody`.
  template <class Mode = blocking, detail::input_data<Mode> In>
  detail::outcome<Mode> send(int to, In&& data, int tag = 0, Mode mode = {}) {
    return run(call<In>{kind::send, detail::collectives::send}.from(data).sized_as(data).sending(rank(), to, tag),
               mode);
  }

  /// `from` may be `anyone` or `nobody`, and `tag` may be `any_tag`. The message may be shorter than `room`. The
  /// element types must match, unless either is `std::byte`. Returns a `received`.
  template <class Mode = blocking, detail::output_data<Mode> Out>
  auto receive(int from, Out&& room, int tag = 0, Mode mode = {}) {
    return submit(call<Out>{kind::receive, detail::collectives::receive}.in_place(room).receiving(from, tag).plan(),
                  mode);
  }

  /// A send and a receive at once, so that members who exchange large messages do not wait for each other. The buffers
  /// must not overlap. Returns a `received`.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  auto sendrecv(int to, In&& data, int from, Out&& room, int send_tag, int receive_tag, Mode mode = {}) {
    call<In> both{kind::sendrecv, detail::collectives::sendrecv};
    both.from(data).sized_as(data).sending(rank(), to, send_tag).into(room).receiving(from, receive_tag);
    return submit(both.plan(), mode);
  }

  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  auto sendrecv(int to, In&& data, int from, Out&& room, int tag = 0, Mode mode = {}) {
    return sendrecv(to, std::forward<In>(data), from, std::forward<Out>(room), tag, tag, mode);
  }

  /// Waits for a message as `receive` does, but leaves it to be received. Returns a `received`, whose count is in the
  /// sender's elements.
  template <class Mode = blocking>
  auto probe(int from, int tag = 0, Mode mode = {}) {
    return submit({{.kind = kind::probe}, detail::collectives::probe, {.rank = from}, {}, 0, tag}, mode);
  }

  /// Like `probe`, but returns nothing if no such message has arrived.
  std::optional<received> try_probe(int from, int tag = 0);

  /// Returns once every member has called it.
  template <class Mode = blocking>
  detail::outcome<Mode> barrier(Mode mode = {}) {
    return detail::outcome<Mode>(submit({{.kind = kind::barrier}, detail::collectives::barrier}, mode));
  }

  /// Every member's `data` becomes the root's.
  template <class Mode = blocking, detail::output_data<Mode> Data>
  detail::outcome<Mode> broadcast(Data&& data, int root, Mode mode = {}) {
    return run(call<Data>{kind::broadcast, detail::collectives::broadcast}.in_place(data).rooted_at(root), mode);
  }

  /// The root's `data` becomes the element-wise reduction of all members' `data`. The other members' is unchanged.
  template <class Mode = blocking, detail::output_data<Mode> Data, reduction_of<element_of<Data>> Reduction>
  detail::outcome<Mode> reduce(Data&& data, Reduction how, int root, Mode mode = {}) {
    return run(call<Data>{kind::reduce, detail::collectives::reduce}.in_place(data).reducing(how).rooted_at(root),
               mode);
  }

  /// Every member's `data` becomes the element-wise reduction of all members' `data`, bitwise identical on all.
  template <class Mode = blocking, detail::output_data<Mode> Data, reduction_of<element_of<Data>> Reduction>
  detail::outcome<Mode> allreduce(Data&& data, Reduction how, Mode mode = {}) {
    return run(call<Data>{kind::allreduce, detail::collectives::allreduce}.in_place(data).reducing(how), mode);
  }

  /// Rank r's `data` becomes the reduction of the `data` of ranks 0 to r, in that order (an inclusive scan).
  template <class Mode = blocking, detail::output_data<Mode> Data, reduction_of<element_of<Data>> Reduction>
  detail::outcome<Mode> scan(Data&& data, Reduction how, Mode mode = {}) {
    return run(call<Data>{kind::scan, detail::collectives::scan}.in_place(data).reducing(how), mode);
  }

  /// The root's `all` becomes the concatenation of all members' `own`, in rank order. Elsewhere `all` is ignored.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  detail::outcome<Mode> gather(In&& own, Out&& all, int root, Mode mode = {}) {
    call<In> gathering{kind::gather, detail::collectives::gather};
    return run(gathering.from(own).sized_as(own).into(all).rooted_at(root), mode);
  }

  /// Rank r's `own` becomes the r-th part of the root's `all`. Elsewhere `all` is ignored.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  detail::outcome<Mode> scatter(In&& all, Out&& own, int root, Mode mode = {}) {
    return run(call<In>{kind::scatter, detail::collectives::scatter}.from(all).in_place(own).rooted_at(root), mode);
  }

  /// Every member's `all` becomes the concatenation of all members' `own`, in rank order.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  detail::outcome<Mode> allgather(In&& own, Out&& all, Mode mode = {}) {
    return run(call<In>{kind::allgather, detail::collectives::allgather}.from(own).sized_as(own).into(all), mode);
  }

  /// Rank r's `own` becomes the r-th part of the reduction of all members' `all`.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out,
            reduction_of<element_of<In>> Reduction>
  detail::outcome<Mode> reduce_scatter(In&& all, Out&& own, Reduction how, Mode mode = {}) {
    call<In> scattering{kind::reduce_scatter, detail::collectives::reduce_scatter};
    return run(scattering.from(all).sized_as(all).into(own).reducing(how), mode);
  }

  /// The r-th part of `outgoing` goes to rank r, and the r-th part of `incoming` comes from it.
  template <class Mode = blocking, detail::input_data<Mode> In, detail::output_data<Mode, element_of<In>> Out>
  detail::outcome<Mode> all_to_all(In&& outgoing, Out&& incoming, Mode mode = {}) {
    call<In> swapping{kind::all_to_all, detail::collectives::all_to_all};
    return run(swapping.from(outgoing).sized_as(outgoing).into(incoming), mode);
  }

  /// The uneven collectives resize their results themselves. Where they take `sizes`, it divides the input into one
  /// part for each rank.
  template <class Mode = blocking, detail::input_data<Mode> In>
  detail::outcome<Mode> gather_uneven(In&& own, ragged<element_of<In>>& all, int root, Mode mode = {}) {
    call<In> gathering{kind::gather_uneven, detail::collectives::gather_uneven};
    return run(gathering.from(own).resizing(all).rooted_at(root), mode);
  }

  template <class Mode = blocking, detail::input_data<Mode> In>
  detail::outcome<Mode> scatter_uneven(In&& all, counts sizes, std::vector<element_of<In>>& own, int root,
                                       Mode mode = {}) {
    call<In> scattering{kind::scatter_uneven, detail::collectives::scatter_uneven};
    return run(scattering.from(all).with_counts(sizes).resizing(own).rooted_at(root), mode);
  }

  template <class Mode = blocking, detail::input_data<Mode> In>
  detail::outcome<Mode> allgather_uneven(In&& own, ragged<element_of<In>>& all, Mode mode = {}) {
    return run(call<In>{kind::allgather_uneven, detail::collectives::allgather_uneven}.from(own).resizing(all), mode);
  }

  /// All members must pass the same `sizes`.
  template <class Mode = blocking, detail::input_data<Mode> In, reduction_of<element_of<In>> Reduction>
  detail::outcome<Mode> reduce_scatter_uneven(In&& all, counts sizes, std::vector<element_of<In>>& own, Reduction how,
                                              Mode mode = {}) {
    call<In> scattering{kind::reduce_scatter_uneven, detail::collectives::reduce_scatter_uneven};
    return run(scattering.from(all).sized_as(all).with_agreed_counts(sizes).resizing(own).reducing(how), mode);
  }

  template <class Mode = blocking, detail::input_data<Mode> In>
  detail::outcome<Mode> all_to_all_uneven(In&& outgoing, counts sizes, ragged<element_of<In>>& incoming,
                                          Mode mode = {}) {
    call<In> swapping{kind::all_to_all_uneven, detail::collectives::all_to_all_uneven};
    return run(swapping.from(outgoing).with_counts(sizes).resizing(incoming), mode);
  }

  /// `outgoing[r]` goes to rank r. This overload first concatenates the lists, which copies them, and it always blocks.
  template <class T>
  void all_to_all_uneven(const std::vector<std::vector<T>>& outgoing, ragged<T>& incoming) {
    std::vector<T> values;
    std::vector<std::size_t> sizes;
    sizes.reserve(outgoing.size());
    for (const std::vector<T>& part : outgoing) {
      values.insert(values.end(), part.begin(), part.end());
      sizes.push_back(part.size());
    }
    all_to_all_uneven(values, sizes, incoming);
  }

  /// The collectives that work in place also take one variable: `group.allreduce(loss, sum)`.
  template <class Mode = blocking, detail::single_value T>
  detail::outcome<Mode> broadcast(T& value, int root, Mode mode = {}) {
    return broadcast(std::span<T>{std::addressof(value), 1}, root, mode);
  }

  template <class Mode = blocking, detail::single_value T, reduction_of<T> Reduction>
  detail::outcome<Mode> reduce(T& value, Reduction how, int root, Mode mode = {}) {
    return reduce(std::span<T>{std::addressof(value), 1}, how, root, mode);
  }

  template <class Mode = blocking, detail::single_value T, reduction_of<T> Reduction>
  detail::outcome<Mode> allreduce(T& value, Reduction how, Mode mode = {}) {
    return allreduce(std::span<T>{std::addressof(value), 1}, how, mode);
  }

  template <class Mode = blocking, detail::single_value T, reduction_of<T> Reduction>
  detail::outcome<Mode> scan(T& value, Reduction how, Mode mode = {}) {
    return scan(std::span<T>{std::addressof(value), 1}, how, mode);
  }

  /// A collective. Members that pass the same `color` form a subgroup, ranked by `key` and then by their rank in this
  /// group. The subgroup shares this group's connections, and revoking either revokes both. A member must not run two
  /// splits at once.
  process_group split(int color, int key = 0);

  /// Makes every current and later call, on every member, throw `cause`, unless the group has already failed.
  void revoke(const error& cause);
  void revoke(const std::string& reason);

  /// Makes the progress thread call `callback` once, when the group fails, or at once if it already has. Use it to
  /// abort another library's call. It must not throw or destroy a group. It never runs after this handle is destroyed.
  void on_revoked(std::function<void(const error&)> callback);

  /// Leaves the group and its subgroups, after this member's last call. Throws if the members' last calls did not
  /// match, which the destructor can only print. No other thread may be using the group.
  void leave();

  /// The error that revoked the group, if this member knows of one.
  std::optional<error> failure() const;

 private:
  friend detail::private_access;

  explicit process_group(std::unique_ptr<detail::communicator> formed);

  detail::communicator& inner() const { return *communicator_; }

  template <class T, class Mode>
  detail::outcome<Mode> run(detail::typed_call<T>& typed, Mode mode) {
    return detail::outcome<Mode>(submit(typed.plan(), mode));
  }

  received submit(detail::call_plan&& plan, blocking mode);
  request submit(detail::call_plan&& plan, nonblocking_t mode);

  std::unique_ptr<detail::communicator> communicator_;
  // Cached from the communicator, so that reading them needs no call.
  const gangway::roster* roster_;
  int rank_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/process_group.ipp>
#endif
