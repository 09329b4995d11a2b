#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/edge_chunks.hpp>

namespace gangway::detail {

/// What some items of a cut have counted. Tallies of different items merge by adding them, element by element.
using cut_tally = std::vector<std::int64_t>;

/// A cut as numbered items, each a piece of one edge chunk. The items depend on the files alone, so any member may
/// take any of them, in any order, in a group of any size. No communication happens here.
class cut_plan {
 public:
  /// Memory for an item, to be kept for the next.
  struct buffers {
    std::vector<std::int64_t> ends;
    std::vector<std::uint32_t> partitions;
  };

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the plan.
  cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes)
      : graph_{graph}, partitions_{partitions} {
    std::int64_t first_id = 0;
    for (const auto& type : graph.node_types) first_ids_.push_back(std::exchange(first_id, first_id + type.count));
    for (std::size_t type = 0; type < graph.edge_types.size(); ++type) {
      const auto& edges = graph.edge_types[type];
      for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk, ++chunks_) {
        const auto size = open_edge_chunk(graph, edges, chunk).size();
        bytes_ += size;
        for (piece part{0, pieces_in(size, item_bytes)}; part.index < part.of; ++part.index) {
          items_.push_back({type, chunk, chunks_, part});
        }
      }
    }
  }

  std::size_t items() const { return items_.size(); }
  std::uint64_t bytes() const { return bytes_; }

  /// The cut edges, then the edges of each chunk, then those of each type and partition.
  cut_tally empty_tally() const { return cut_tally(tally_size()); }
  std::size_t tally_size() const { return row_of(graph_.edge_types.size()); }

  /// How many items a member counts before all merge their tallies: enough that merging is a small part of the work.
  std::uint64_t rounds_per_merge() const {
    const std::uint64_t mean_item_bytes = 1 + bytes_ / std::max<std::size_t>(1, items());
    return 1 + 4 * tally_size() * sizeof(std::int64_t) / mean_item_bytes;
  }

  /// Appends the global IDs of an item's edges: source, destination, source, and so on.
  void read(std::size_t number, std::vector<std::int64_t>& ends) const {
    const item& work = items_[number];
    const auto& edges = graph_.edge_types[work.type];
    const auto first_source = first_ids_[edges.source];
    const auto first_destination = first_ids_[edges.destination];
    read_edge_chunk(graph_, edges, work.chunk, work.part, [&, first_source, first_destination](auto from, auto to) {
      ends.resize(ends.size() + 2 * from.size());
      const auto added = std::span{ends}.last(2 * from.size());
      for (std::size_t edge = 0; edge < from.size(); ++edge) {
        added[2 * edge] = first_source + from[edge];
        added[2 * edge + 1] = first_destination + to[edge];
      }
    });
  }

  /// Counts an item, given the partitions of the IDs that `read` gave.
  void count(std::size_t number, std::span<const std::uint32_t> partitions, cut_tally& tally) const {
    const auto row = std::span{tally}.subspan(row_of(items_[number].type));
    std::int64_t cut = 0;
    for (std::size_t end = 0; end < partitions.size(); end += 2) {
      cut += partitions[end] != partitions[end + 1];
      ++row[partitions[end + 1]];
    }
    tally[0] += cut;
    tally[1 + items_[number].chunk_overall] += std::ssize(partitions) / 2;
  }

  /// The edges' part of the report, from the tally of all items. Fails unless they are as many as the metadata says.
  cut_report report(std::span<const std::int64_t> tally) const {
    cut_report found{.edges = graph_.edges(), .cut_edges = tally[0]};
    found.edges_per_part.resize(partitions_);
    auto chunk_counts = tally.subspan(1, chunks_);
    for (std::size_t type = 0; type < graph_.edge_types.size(); ++type) {
      const auto& edges = graph_.edge_types[type];
      check_count(edges, chunk_counts.first(edges.chunks.size()));
      chunk_counts = chunk_counts.subspan(edges.chunks.size());
      const auto row = tally.subspan(row_of(type), partitions_);
      found.edges_per_type_and_part.emplace_back(row.begin(), row.end());
      for (std::size_t part = 0; part < partitions_; ++part) found.edges_per_part[part] += row[part];
    }
    return found;
  }

 private:
  struct item {
    std::size_t type;
    std::size_t chunk;
    std::size_t chunk_overall;
    piece part;
  };

  std::size_t row_of(std::size_t type) const { return 1 + chunks_ + type * partitions_; }

  void check_count(const dataset::edge_set& edges, std::span<const std::int64_t> found) const {
    const auto total = std::reduce(found.begin(), found.end());
    if (total == edges.count) return;
    std::size_t suspect = 0;
    std::string culprit = found.empty() ? "" : fmt::format(" (the first is {})", edges.chunks.front().string());
    if (edges.chunk_counts.size() == found.size() && !found.empty()) {
      const auto [held, declared] = std::ranges::mismatch(found, edges.chunk_counts);
      suspect = held - found.begin();
      culprit = fmt::format("; {} has {} instead of {}", edges.chunks[suspect].string(), *held, *declared);
    }
    if (const auto title = found.empty() ? std::nullopt : title_of_chunk(edges, suspect)) {
      culprit += fmt::format("; {} was taken for a title", *title);
    }
    fail(errc::bad_input, "{} declares {} edges of {}, but the chunks hold {}{}", graph_.metadata.string(), edges.count,
         edges.name, total, culprit);
  }

  const dataset& graph_;
  std::size_t partitions_;
  std::vector<std::int64_t> first_ids_;  ///< The first global ID of each node type.
  std::vector<item> items_;
  std::size_t chunks_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway::detail
