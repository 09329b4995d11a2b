#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/large_buffer.hpp>
#include <gangway/graph/detail/dispatch/partition_writer.hpp>
#include <gangway/graph/feature_reader.hpp>

namespace gangway::detail {

/// Sends the nodes or edges of an item to their places in the partitions' files, a batch at a time. Within a partition
/// they keep their order, so the result depends neither on the items nor on the batches.
class row_scatter {
 public:
  /// The entries of a batch that go to one partition.
  struct segment {
    std::uint32_t partition;
    std::int64_t position;  ///< Of the first, among its type in that partition.
    std::span<const std::uint32_t> entries;
  };

  /// `plan` and `format` must outlive it.
  row_scatter(const dispatch_plan& plan, const partition_writer& format, row_kind kind)
      : plan_{plan}, format_{format}, kind_{kind} {}

  /// `starts` is the item's array of that name in the plan. Returns the item's first row in the dataset.
  std::int64_t begin_item(std::size_t type, const file_array& starts);

  /// Groups the next batch by a counting sort. Entry i belongs to partition `values[i] >> shift`.
  std::span<const segment> group(std::span<const std::uint64_t> values, int shift);

  /// Writes the batch's original IDs and features. `rows` has the row of each entry in the dataset, and never falls.
  void write_rows(std::span<const std::uint64_t> rows);

 private:
  const row_files::type_arrays& arrays_in(std::uint32_t partition);

  void write_feature(std::size_t feature, std::span<const std::uint64_t> rows);

  const dispatch_plan& plan_;
  const partition_writer& format_;
  row_kind kind_;

  std::size_t type_ = SIZE_MAX;
  std::vector<feature_reader> features_;
  std::vector<std::optional<row_files::type_arrays>> arrays_;  ///< For each partition, once it is needed.

  std::vector<std::uint64_t> positions_;  ///< Where the next batch begins in each partition.
  std::vector<std::uint32_t> cursors_;
  std::vector<segment> segments_;
  large_buffer<std::uint32_t> order_;
  large_buffer<char> read_, gathered_;
  integer_writer integers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/row_scatter.ipp>
#endif
