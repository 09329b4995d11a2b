#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

/// Shares out the items 0 to count - 1, a round at a time. Keep it in a `state`, beside the results: a commit then
/// records both or neither, so an item may run twice but counts once.
///
///     while (!state->items.done()) {
///       long found = 0;
///       for (auto item : state->items.take(group, 1000)) found += examine(item);
///       group.allreduce(found, gangway::sum);
///       state->found += found;
///       state.commit();
///     }
class work_items {
 public:
  using share = std::ranges::iota_view<std::int64_t, std::int64_t>;

  work_items() = default;
  explicit work_items(std::int64_t count) : count_{count} {
    if (count < 0) detail::fail(errc::invalid_argument, "there cannot be {} work items", count);
  }

  /// Takes the next `round_size` items for the whole group and gives this member's share, which may be empty. All
  /// members make the same call; nothing is sent. With a fixed `round_size`, rounds do not depend on the group's size.
  share take(const process_group& group, std::int64_t round_size) {
    if (round_size < 1) detail::fail(errc::invalid_argument, "a round needs at least 1 item, not {}", round_size);
    const std::int64_t first = taken_;
    const std::int64_t round = std::min(round_size, count_ - taken_);
    taken_ += round;
    const auto start_of = [&](std::int64_t rank) {
      return first + rank * (round / group.size()) + std::min(rank, round % group.size());
    };
    return share{start_of(group.rank()), start_of(group.rank() + 1)};
  }

  std::int64_t count() const { return count_; }
  std::int64_t taken() const { return taken_; }
  bool done() const { return taken_ == count_; }

 private:
  std::int64_t count_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace gangway
