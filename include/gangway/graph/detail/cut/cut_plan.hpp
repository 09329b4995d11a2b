#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// The counters of a cut: the cut edges, their weight, the edges of each chunk, and then the edges of each type in each
/// partition. The counts of different items are merged by element-wise addition.
using cut_counters = std::vector<std::int64_t>;

/// Splits the edge chunks into numbered work items. The items depend on the files alone, so any member may
/// take any of them, in any order, in a group of any size. No communication happens here.
class cut_plan {
 public:
  /// Caches the reader of a member's last item, since its next item is probably in the same chunk.
  struct open_chunk {
    std::size_t number = SIZE_MAX;
    std::unique_ptr<edge_reader> reader;
  };

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the plan.
  cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes);

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return bytes_; }

  cut_counters zero_counts() const { return cut_counters(counts_size()); }
  std::size_t counts_size() const { return row_of(graph_.edge_types.size()); }

  /// How many items a member counts between allreduces: enough to make the allreduce a small part of the work.
  /// A long job takes more, up to a small fraction of the whole, because each allreduce waits for the slowest member.
  std::uint64_t items_per_merge(int members) const;

  /// Appends the global IDs of an item's edges to `ends`: source, destination, source, and so on. After each few
  /// thousand edges it calls `on_more`, which may consume them.
  template <class OnMore>
  void read(std::size_t item, open_chunk& open, std::vector<std::int64_t>& ends, OnMore on_more) const {
    const std::size_t number = chunk_of(item);
    const auto [type, chunk, first_item] = chunks_[number];
    const auto& edges = graph_.edge_types[type];
    if (open.number != number) open = {number, make_chunk_reader(graph_, edges, chunk)};
    const auto append = [&](std::span<const std::int64_t> from, std::span<const std::int64_t> to) {
      const auto first_source = first_ids_[edges.source];
      const auto first_destination = first_ids_[edges.destination];
      ends.resize(ends.size() + 2 * from.size());
      const auto added = std::span{ends}.last(2 * from.size());
      for (std::size_t edge = 0; edge < from.size(); ++edge) {
        added[2 * edge] = first_source + from[edge];
        added[2 * edge + 1] = first_destination + to[edge];
      }
      on_more();
    };
    const std::size_t end_item = number + 1 < chunks_.size() ? chunks_[number + 1].first_item : items_;
    open.reader->read({item - first_item, end_item - first_item}, std::cref(append));
  }

  /// Counts a batch of an item's edges, given the partitions of the IDs from `read`. All batches of an item must go
  /// into the same `counts`, in order and once.
  void count(std::size_t item, std::span<const std::uint32_t> partitions, cut_counters& counts) const;

  /// The edge fields of the report, from the counts of all items. Throws if the metadata declares another edge count.
  cut_report report(std::span<const std::int64_t> counts) const;

 private:
  static constexpr std::size_t totals = 2;

  struct chunk_entry {
    std::size_t type;
    std::size_t chunk;  ///< The index among the chunks of its type.
    std::size_t first_item;
  };

  std::size_t chunk_of(std::size_t item) const;

  std::size_t row_of(std::size_t type) const { return totals + chunks_.size() + type * partitions_; }

  static std::int64_t cut_weight_of(const std::filesystem::path& file, std::uint64_t first_edge,
                                    std::span<const std::uint32_t> partitions);

  void check_count(const dataset::edge_type& edges, std::span<const std::int64_t> found) const;

  const dataset& graph_;
  std::size_t partitions_;
  std::uint64_t item_bytes_;
  std::vector<std::int64_t> first_ids_;  ///< The first global ID of each node type.
  std::vector<chunk_entry> chunks_;
  std::size_t items_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/cut_plan.ipp>
#endif
