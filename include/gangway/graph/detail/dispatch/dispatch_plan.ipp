#pragma once

#include <algorithm>
#include <bit>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/dispatch/dispatch_plan.hpp>

namespace gangway::detail {

inline std::vector<assignment::share> split_nodes(const output_schema& schema, const assignment& parts,
                                                  std::uint64_t item_bytes) {
  // If several types are in one file, each share reads all of it.
  const bool one_file = parts.types.size() > 1 && parts.types[0].source == parts.types[1].source;
  std::vector<assignment::share> shares;
  for (std::size_t type = 0; type < schema.node_types.size(); ++type) {
    std::uint64_t node_bytes = 16;
    for (const auto& feature : schema.node_types[type].features) node_bytes += feature.row_bytes;
    const auto wanted = count_splits(parts.types[type].count, std::max<std::uint64_t>(1, item_bytes / node_bytes));
    const auto count = static_cast<int>(std::min<std::uint64_t>(wanted, one_file ? 64 : 1 << 16));
    for (int index = 0; index < count; ++index) shares.push_back({type, index, count});
  }
  return shares;
}

GANGWAY_INLINE dispatch_plan::dispatch_plan(const dataset& given_graph, const assignment& given_parts,
                                            const dispatch_state& state, const std::filesystem::path& attempt,
                                            std::uint64_t budget_bytes)
    : graph{given_graph},
      parts{given_parts},
      partitions{parts.partitions},
      memory_bytes{budget_bytes},
      output{output_in(attempt)},
      scratch{attempt / "scratch"},
      schema{graph},
      stored_edges{graph, {.item_bytes = state.item_bytes}},
      node_items{split_nodes(schema, parts, state.item_bytes)} {
  std::int64_t first_id = 0;
  for (const auto& type : graph.node_types) first_global_ids.push_back(std::exchange(first_id, first_id + type.count));
  std::vector<std::size_t> reverse_types(graph.edge_types.size());
  for (std::size_t type = graph.edge_types.size(); type < schema.edge_types.size(); ++type) {
    reverse_types[schema.edge_types[type].stored_type] = type;
  }
  for (std::size_t item = 0; item < stored_edges.items(); ++item) {
    const std::size_t type = stored_edges.place_of(item).type;
    edge_items.push_back({type, item});
    if (reverse_types[type] != 0) edge_items.push_back({reverse_types[type], item});
  }
}

GANGWAY_INLINE void dispatch_plan::renumber(const dispatch_state& state, id_ranges::order key_order) {
  nodes = {state.node_counts, partitions};
  edges = {state.edge_counts, partitions};
  halos = {state.halo_counts, partitions};
  keys = {state.node_counts, partitions, key_order};
  std::uint64_t most = 0;
  for (const std::uint64_t count : state.node_counts) most = std::max(most, count);
  index_bits = static_cast<int>(std::bit_width(most));
}

GANGWAY_INLINE std::filesystem::path dispatch_plan::folder_of(std::uint32_t partition) const {
  return output / fmt::format("part{}", partition);
}

GANGWAY_INLINE std::size_t dispatch_plan::batch_rows(std::size_t row_bytes, std::uint64_t share) const {
  constexpr std::uint64_t bytes_per_partition = 2 << 20;
  const std::uint64_t bytes = std::min(partitions * bytes_per_partition, memory_bytes / share);
  return std::clamp<std::uint64_t>(bytes / std::max<std::size_t>(1, row_bytes), 1, INT32_MAX);
}

GANGWAY_INLINE file_array dispatch_plan::node_table() const {
  const bool narrow = index_bits + static_cast<int>(std::bit_width(partitions - 1)) <= 32;
  return {scratch / "nodes", 0, narrow ? 4U : 8U, false};
}

GANGWAY_INLINE std::filesystem::path dispatch_plan::scratch_file(std::string_view name, std::size_t number) const {
  return scratch / fmt::format("{}-{}", name, number);
}

GANGWAY_INLINE file_array dispatch_plan::scratch_array(std::string_view name, std::uint32_t partition) const {
  return {scratch_file(name, partition), 0, keys.total() <= UINT32_MAX ? 4U : 8U, false};
}

GANGWAY_INLINE void create_scratch(const file_array& array, std::int64_t rows) {
  file_layout file{array.file, false};
  file.reserve(rows, array.row_bytes);
  file.create();
}

}  // namespace gangway::detail
