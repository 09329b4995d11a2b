#pragma once

#include <cstdint>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/dispatch_plan.hpp>

namespace gangway::detail {

/// Sorts the edges of one type in one partition by destination, with a counting sort in windows that fit the budget.
/// Each window reads all those edges from the scratch files. The edges of a destination keep their order.
class csc_builder {
 public:
  /// Consecutive entries of the result.
  struct window {
    std::span<std::uint64_t> sources;  ///< Their keys.
    std::span<std::uint64_t> rows;     ///< Their positions before the sort.
  };

  /// `plan` must outlive it.
  explicit csc_builder(const dispatch_plan& plan) : plan_{plan} {}

  /// The most entries in a window.
  static std::int64_t window_edges(std::uint64_t memory_bytes);

  /// Writes where each destination's edges begin, and then the number of edges.
  void write_offsets(std::uint32_t partition, std::size_t type, const file_array& offsets);

  /// The entries from `begin` on: at least one, and none from `end` on. They are valid until the next call.
  window sort(std::uint32_t partition, std::size_t type, const file_array& offsets, std::int64_t begin,
              std::int64_t end);

 private:
  std::int64_t window_nodes() const {
    return static_cast<std::int64_t>(plan_.memory_bytes / 8 / sizeof(std::uint64_t));
  }

  const dispatch_plan& plan_;
  large_buffer<std::uint64_t> cursors_, sources_, rows_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/csc_builder.ipp>
#endif
