#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// What some items of a cut have counted. Tallies of different items merge by adding them, element by element.
using cut_tally = std::vector<std::int64_t>;

/// A cut as numbered items, each a piece of one edge chunk. The items depend on the files alone, so any member may
/// take any of them, in any order, in a group of any size. No communication happens here.
class cut_plan {
 public:
  /// The chunk of a member's last item, which its next is likely to be in too.
  struct open_chunk {
    std::size_t number = SIZE_MAX;
    std::unique_ptr<edge_reader> reader;
  };

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the plan.
  cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes)
      : graph_{graph}, partitions_{partitions}, item_bytes_{item_bytes} {
    std::int64_t first_id = 0;
    for (const auto& type : graph.node_types) first_ids_.push_back(std::exchange(first_id, first_id + type.count));
    for (std::size_t type = 0; type < graph.edge_types.size(); ++type) {
      const auto& edges = graph.edge_types[type];
      for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
        const auto size = open_edge_chunk(graph, edges, chunk).size();
        bytes_ += size;
        auto pieces = pieces_in(size, item_bytes);
        if (pieces > 1 && edges.format == dataset::edge_format::parquet) {
          pieces = std::min(pieces, reader_of_chunk(graph, edges, chunk)->most_pieces());
        }
        // Only by reading a chunk from its start can one tell which weight is an edge's.
        if (!edges.weights.empty()) pieces = 1;
        places_.push_back({type, chunk, items_});
        items_ += pieces;
      }
    }
  }

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return bytes_; }

  /// The cut edges and their weight, then the edges of each chunk, then those of each type and partition.
  cut_tally empty_tally() const { return cut_tally(tally_size()); }
  std::size_t tally_size() const { return row_of(graph_.edge_types.size()); }

  /// How many items a member counts before all merge their tallies: enough that merging is a small part of the work.
  /// A long job takes more, since at each merge all wait for the slowest, but never much of the whole.
  std::uint64_t items_per_merge(int members) const {
    const std::uint64_t mean_item_bytes = 1 + bytes_ / std::max<std::size_t>(1, items());
    return std::max(1 + 4 * tally_size() * sizeof(std::int64_t) / mean_item_bytes,
                    std::min<std::uint64_t>(16, bytes_ / std::max<std::uint64_t>(1, item_bytes_) / members / 64));
  }

  /// Appends the global IDs of an item's edges to `ends`: source, destination, source, and so on. After each few
  /// thousand it calls `on_more`, which may take them away.
  template <class OnMore>
  void read(std::size_t item, open_chunk& open, std::vector<std::int64_t>& ends, OnMore on_more) const {
    const std::size_t number = chunk_of(item);
    const auto [type, chunk, first_item] = places_[number];
    const auto& edges = graph_.edge_types[type];
    if (open.number != number) open = {number, reader_of_chunk(graph_, edges, chunk)};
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
    const std::size_t end_item = number + 1 < places_.size() ? places_[number + 1].first_item : items_;
    open.reader->read({item - first_item, end_item - first_item}, std::cref(append));
  }

  /// Counts some edges of an item, given the partitions of the IDs that `read` gave. An item goes whole, in order and
  /// once into a tally.
  void count(std::size_t item, std::span<const std::uint32_t> partitions, cut_tally& tally) const {
    const std::size_t number = chunk_of(item);
    const auto row = std::span{tally}.subspan(row_of(places_[number].type));
    std::int64_t cut = 0;
    for (std::size_t end = 0; end < partitions.size(); end += 2) {
      cut += partitions[end] != partitions[end + 1];
      ++row[partitions[end + 1]];
    }
    const auto& weights = graph_.edge_types[places_[number].type].weights;
    std::int64_t& counted = tally[totals + number];
    tally[0] += cut;
    tally[1] += weights.empty() ? cut : weigh_cut(weights[places_[number].chunk], counted, partitions);
    counted += std::ssize(partitions) / 2;
  }

  /// The edges' part of the report, from the tally of all items. Fails unless they are as many as the metadata says.
  cut_report report(std::span<const std::int64_t> tally) const {
    cut_report found{.edges = graph_.edges(), .cut_edges = tally[0], .cut_weight = tally[1]};
    found.edges_per_part.resize(partitions_);
    auto chunk_counts = tally.subspan(totals, places_.size());
    for (std::size_t type = 0; type < graph_.edge_types.size(); ++type) {
      const auto& edges = graph_.edge_types[type];
      check_count(edges, chunk_counts.first(edges.chunks.size()));
      for (std::size_t chunk = 0; chunk < edges.weights.size(); ++chunk) {
        weight_file{edges.weights[chunk]}.expect_size(chunk_counts[chunk]);
      }
      chunk_counts = chunk_counts.subspan(edges.chunks.size());
      const auto row = tally.subspan(row_of(type), partitions_);
      found.edges_per_type_and_part.emplace_back(row.begin(), row.end());
      for (std::size_t part = 0; part < partitions_; ++part) found.edges_per_part[part] += row[part];
    }
    return found;
  }

 private:
  static constexpr std::size_t totals = 2;

  struct chunk_place {
    std::size_t type;
    std::size_t chunk;  ///< Among those of its type.
    std::size_t first_item;
  };

  std::size_t chunk_of(std::size_t item) const {
    return std::ranges::upper_bound(places_, item, {}, &chunk_place::first_item) - places_.begin() - 1;
  }

  std::size_t row_of(std::size_t type) const { return totals + places_.size() + type * partitions_; }

  static std::int64_t weigh_cut(const std::filesystem::path& file, std::uint64_t first_edge,
                                std::span<const std::uint32_t> partitions) {
    std::vector<std::int64_t> weights(partitions.size() / 2);
    weight_file{file}.read(first_edge, weights);
    std::int64_t cut = 0;
    for (std::size_t edge = 0; edge < weights.size(); ++edge) {
      if (partitions[2 * edge] != partitions[2 * edge + 1]) cut += weights[edge];
    }
    return cut;
  }

  void check_count(const dataset::edge_type& edges, std::span<const std::int64_t> found) const {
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
  std::uint64_t item_bytes_;
  std::vector<std::int64_t> first_ids_;  ///< The first global ID of each node type.
  std::vector<chunk_place> places_;
  std::size_t items_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway::detail
