#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

/// Divides the items 0 to count - 1 among the members, one round at a time. Keep it in a `state` with the results: a
/// commit then records both or neither, so an item may run twice but counts once.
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
  explicit work_items(std::int64_t count);

  /// Takes the next `round_size` items for the whole group and returns this member's share, which may be empty. Every
  /// member must make the same call; nothing is sent. A fixed `round_size` gives the same rounds at any size.
  share take(const process_group& group, std::int64_t round_size);

  std::int64_t count() const { return count_; }
  std::int64_t taken() const { return taken_; }
  bool done() const { return taken_ == count_; }

 private:
  std::int64_t count_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/work_items.ipp>
#endif
