#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <variant>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/paged_table.hpp>
#include <gangway/graph/detail/dispatch/row_scatter.hpp>

namespace gangway::detail {

/// The two passes over the edges: one counts, and one writes each edge where the counts put it. An edge belongs to the
/// partition of its destination. Reading the input twice is cheaper than keeping it in between.
class edge_passes {
 public:
  /// The node table must be complete. `plan` and `format` must outlive it.
  edge_passes(const dispatch_plan& plan, const partition_writer& format);

  /// Adds an item's edges to `counts`, which has one for each partition. Returns the number of rows that it read.
  std::int64_t count(std::size_t item, std::span<std::int64_t> counts);

  /// Writes an item's sources, destinations, original IDs and features.
  void scatter(std::size_t item);

 private:
  /// Calls `on_full` with the size of each batch that it has put in the buffers. Returns the row after the last.
  std::int64_t read_batches(std::size_t item, std::int64_t first_row, std::size_t batch_size,
                            const std::function<void(std::size_t)>& on_full);

  /// Replaces global IDs by their entries in the node table.
  void look_up(std::span<std::uint64_t> ids);

  void write_ends(std::size_t type, const row_scatter::segment& edges);

  const dispatch_plan& plan_;
  std::variant<paged_table<std::uint32_t>, paged_table<std::uint64_t>> table_;
  std::size_t count_batch_size_;
  std::size_t scatter_batch_size_;
  edge_reader::open_chunk open_;
  large_buffer<std::uint64_t> sources_, destinations_, rows_;
  std::vector<std::int64_t> first_keys_;  ///< Of the item's source type, in each partition.
  row_scatter scatter_;
  integer_writer integers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/edge_passes.ipp>
#endif
