#pragma once

#include <array>
#include <utility>

#include <gangway/graph/detail/cut/cut_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE cut_plan::cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes)
    : graph_{graph},
      partitions_{partitions},
      item_bytes_{item_bytes},
      reader_{graph, {.item_bytes = item_bytes, .whole_weighted_chunks = true}} {
  std::int64_t first_id = 0;
  for (const auto& type : graph.node_types) first_ids_.push_back(std::exchange(first_id, first_id + type.count));
}

GANGWAY_INLINE std::uint64_t cut_plan::items_per_merge(int members) const {
  const std::uint64_t mean_item_bytes = 1 + bytes() / std::max<std::size_t>(1, items());
  return std::max(1 + 4 * counts_size() * sizeof(std::int64_t) / mean_item_bytes,
                  std::min<std::uint64_t>(16, bytes() / std::max<std::uint64_t>(1, item_bytes_) / members / 64));
}

GANGWAY_INLINE void cut_plan::count(std::size_t item, std::span<const std::uint32_t> partitions,
                                    cut_counters& counts) const {
  const auto [type, chunk, number] = reader_.place_of(item);
  const std::int64_t cut = count_by_partition(partitions, std::span{counts}.subspan(row_of(type), partitions_));
  const auto& weights = graph_.edge_types[type].weights;
  std::int64_t& counted = counts[totals + number];
  counts[0] += cut;
  counts[1] += weights.empty() ? cut : cut_weight_of(weights[chunk], counted, partitions);
  counted += std::ssize(partitions) / 2;
}

GANGWAY_INLINE void cut_plan::interleave(const edge_batch& batch, std::int64_t first_source,
                                         std::int64_t first_destination, std::span<std::int64_t> ends) {
  using pair = std::int64_t __attribute__((vector_size(16), aligned(8), may_alias));
  const pair firsts{first_source, first_destination};
  const std::int64_t* const sources = batch.sources.data();
  const std::int64_t* const destinations = batch.destinations.data();
#pragma GCC unroll 4
  for (std::size_t edge = 0; edge < ends.size() / 2; ++edge) {
    *reinterpret_cast<pair*>(&ends[2 * edge]) = pair{sources[edge], destinations[edge]} + firsts;
  }
}

GANGWAY_INLINE std::int64_t cut_plan::count_by_partition(std::span<const std::uint32_t> partitions,
                                                         std::span<std::int64_t> row) {
  constexpr std::size_t few = 16;
  std::int64_t cut = 0;
  if (row.size() > few) {
    for (std::size_t end = 0; end < partitions.size(); end += 2) {
      cut += partitions[end] != partitions[end + 1];
      ++row[partitions[end + 1]];
    }
    return cut;
  }
  // With few counters, each increment would often wait for an earlier one. Counting pairs spreads them out.
  std::array<std::int64_t, few * few> pairs{};
#pragma GCC unroll 4
  for (std::size_t end = 0; end < partitions.size(); end += 2) ++pairs[partitions[end] * few + partitions[end + 1]];
  for (std::size_t from = 0; from < row.size(); ++from) {
    for (std::size_t to = 0; to < row.size(); ++to) {
      row[to] += pairs[from * few + to];
      cut += from == to ? 0 : pairs[from * few + to];
    }
  }
  return cut;
}

GANGWAY_INLINE cut_report cut_plan::report(std::span<const std::int64_t> counts) const {
  cut_report found{.edges = graph_.edges(), .cut_edges = counts[0], .cut_weight = counts[1]};
  found.edges_per_part.resize(partitions_);
  auto chunk_counts = counts.subspan(totals, reader_.chunks());
  reader_.check_counts(chunk_counts);
  for (std::size_t type = 0; type < graph_.edge_types.size(); ++type) {
    const auto& edges = graph_.edge_types[type];
    for (std::size_t chunk = 0; chunk < edges.weights.size(); ++chunk) {
      weight_file{edges.weights[chunk]}.require_size(chunk_counts[chunk]);
    }
    chunk_counts = chunk_counts.subspan(edges.chunks.size());
    const auto row = counts.subspan(row_of(type), partitions_);
    found.edges_per_type_and_part.emplace_back(row.begin(), row.end());
    for (std::size_t part = 0; part < partitions_; ++part) found.edges_per_part[part] += row[part];
  }
  return found;
}

GANGWAY_INLINE std::int64_t cut_plan::cut_weight_of(const std::filesystem::path& file, std::uint64_t first_edge,
                                                    std::span<const std::uint32_t> partitions) {
  std::vector<std::int64_t> weights(partitions.size() / 2);
  weight_file{file}.read(first_edge, weights);
  std::int64_t cut = 0;
  for (std::size_t edge = 0; edge < weights.size(); ++edge) {
    if (partitions[2 * edge] != partitions[2 * edge + 1]) cut += weights[edge];
  }
  return cut;
}

}  // namespace gangway::detail
