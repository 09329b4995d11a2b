#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>
#include <gangway/graph/edge_reader.hpp>

namespace gangway::detail {

/// The counters of a cut: the cut edges, their weight, the edges of each chunk, and then the edges of each type in each
/// partition. The counts of different items are merged by element-wise addition.
using cut_counters = std::vector<std::int64_t>;

/// The work items of a cut, and the meaning of its counters. No communication happens here.
class cut_plan {
 public:
  using open_chunk = edge_reader::open_chunk;

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the plan.
  cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes);

  std::size_t items() const { return reader_.items(); }
  std::uint64_t bytes() const { return reader_.bytes(); }

  cut_counters zero_counts() const { return cut_counters(counts_size()); }
  std::size_t counts_size() const { return row_of(graph_.edge_types.size()); }

  /// How many items a member counts between allreduces: enough to make the allreduce a small part of the work.
  /// A long job takes more, up to a small fraction of the whole, because each allreduce waits for the slowest member.
  std::uint64_t items_per_merge(int members) const;

  /// Appends the global IDs of an item's edges to `ends`: source, destination, source, and so on. After each few
  /// thousand edges it calls `on_more`, which may consume them.
  template <class OnMore>
  void read(std::size_t item, open_chunk& open, std::vector<std::int64_t>& ends, OnMore on_more) const {
    const auto append = [&](const edge_batch& batch) {
      const auto& edges = graph_.edge_types[batch.type];
      ends.resize(ends.size() + 2 * batch.sources.size());
      interleave(batch, first_ids_[edges.source], first_ids_[edges.destination],
                 std::span{ends}.last(2 * batch.sources.size()));
      on_more();
    };
    reader_.read(item, open, std::cref(append));
  }

  /// Counts a batch of an item's edges, given the partitions of the IDs from `read`. All batches of an item must go
  /// into the same `counts`, in order and once.
  void count(std::size_t item, std::span<const std::uint32_t> partitions, cut_counters& counts) const;

  /// The edge fields of the report, from the counts of all items. Throws if the metadata declares another edge count.
  cut_report report(std::span<const std::int64_t> counts) const;

 private:
  static constexpr std::size_t totals = 2;

  std::size_t row_of(std::size_t type) const { return totals + reader_.chunks() + type * partitions_; }

  static void interleave(const edge_batch& batch, std::int64_t first_source, std::int64_t first_destination,
                         std::span<std::int64_t> ends);

  /// Adds each edge to its destination's entry in `row`, and returns how many are cut.
  static std::int64_t count_by_partition(std::span<const std::uint32_t> partitions, std::span<std::int64_t> row);

  static std::int64_t cut_weight_of(const std::filesystem::path& file, std::uint64_t first_edge,
                                    std::span<const std::uint32_t> partitions);

  const dataset& graph_;
  std::size_t partitions_;
  std::uint64_t item_bytes_;
  std::vector<std::int64_t> first_ids_;  ///< The first global ID of each node type.
  edge_reader reader_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/cut_plan.ipp>
#endif
