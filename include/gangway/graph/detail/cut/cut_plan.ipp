#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/cut/cut_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE cut_plan::cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes)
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

GANGWAY_INLINE std::uint64_t cut_plan::items_per_merge(int members) const {
  const std::uint64_t mean_item_bytes = 1 + bytes_ / std::max<std::size_t>(1, items());
  return std::max(1 + 4 * tally_size() * sizeof(std::int64_t) / mean_item_bytes,
                  std::min<std::uint64_t>(16, bytes_ / std::max<std::uint64_t>(1, item_bytes_) / members / 64));
}

GANGWAY_INLINE void cut_plan::count(std::size_t item, std::span<const std::uint32_t> partitions,
                                    cut_tally& tally) const {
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

GANGWAY_INLINE cut_report cut_plan::report(std::span<const std::int64_t> tally) const {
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

GANGWAY_INLINE std::size_t cut_plan::chunk_of(std::size_t item) const {
  return std::ranges::upper_bound(places_, item, {}, &chunk_place::first_item) - places_.begin() - 1;
}

GANGWAY_INLINE std::int64_t cut_plan::weigh_cut(const std::filesystem::path& file, std::uint64_t first_edge,
                                                std::span<const std::uint32_t> partitions) {
  std::vector<std::int64_t> weights(partitions.size() / 2);
  weight_file{file}.read(first_edge, weights);
  std::int64_t cut = 0;
  for (std::size_t edge = 0; edge < weights.size(); ++edge) {
    if (partitions[2 * edge] != partitions[2 * edge + 1]) cut += weights[edge];
  }
  return cut;
}

GANGWAY_INLINE void cut_plan::check_count(const dataset::edge_type& edges, std::span<const std::int64_t> found) const {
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

}  // namespace gangway::detail
