#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// How far a job has come through its files.
struct bookmark {
  work_items items;
  std::uint64_t bytes = 0;

  bool at_start() const { return items.taken() == 0; }
  std::uint64_t done() const { return items.taken(); }
  std::uint64_t total() const { return items.count(); }

  /// Collective, and the first call in each group. Members cut files by their size, so with another copy on one host,
  /// or one that changed since the last group, they would skip or repeat lines unnoticed.
  void open(process_group& group, std::uint64_t bytes_now, std::size_t item_count, std::string_view what) {
    std::array most_and_least{bytes_now, ~bytes_now};
    group.allreduce(most_and_least, max);
    if (most_and_least[0] != ~most_and_least[1]) {
      fail(errc::mismatch, "the workers see different files: {} bytes of {} on one, and {} on another",
           ~most_and_least[1], what, most_and_least[0]);
    }
    if (at_start()) *this = {work_items{static_cast<std::int64_t>(item_count)}, bytes_now};
    if (bytes == bytes_now && total() == item_count) return;
    fail(errc::mismatch, "{} changed while the job ran: from {} bytes in {} pieces to {} in {}", what, bytes, total(),
         bytes_now, item_count);
  }

  /// Moves on by an item for each member, and gives this one's. In the last round some have none.
  std::optional<std::size_t> take(const process_group& group) {
    const auto mine = items.take(group, group.size());
    return mine.empty() ? std::nullopt : std::optional<std::size_t>{mine.front()};
  }
};

}  // namespace gangway::detail
