#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <gangway/graph/detail/dispatch/csc_builder.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::int64_t csc_builder::window_edges(std::uint64_t memory_bytes) {
  // The source, the row, and an entry of the halo's table, in 3/8 of the budget.
  return static_cast<std::int64_t>(memory_bytes / 8 / sizeof(std::uint64_t));
}

GANGWAY_INLINE void csc_builder::write_offsets(std::uint32_t partition, std::size_t type, const file_array& offsets) {
  const std::int64_t nodes = plan_.nodes.count(plan_.schema.edge_types[type].destination, partition);
  const std::int64_t first_edge = plan_.edges.offset_in_partition(type, partition);
  const std::int64_t edges = plan_.edges.count(type, partition);
  if (edges == 0) return;  // A new file is all zeros.
  const integer_reader destinations{plan_.destinations(partition)};
  std::uint64_t total = 0;
  for (std::int64_t first = 0; first < nodes; first += window_nodes()) {
    const auto degrees = cursors_.first(std::min(window_nodes(), nodes - first));
    std::ranges::fill(degrees, 0);
    destinations.for_each_block(first_edge, first_edge + edges, [degrees, first](std::int64_t /*edge*/, auto block) {
      for (const std::uint64_t node : block) {
        if (node - first < degrees.size()) ++degrees[node - first];
      }
    });
    for (std::uint64_t& degree : degrees) degree = total += degree;
    offsets.write(first + 1, {reinterpret_cast<const char*>(degrees.data()), degrees.size_bytes()});
  }
}

GANGWAY_INLINE csc_builder::window csc_builder::sort(std::uint32_t partition, std::size_t type,
                                                     const file_array& offsets, std::int64_t begin, std::int64_t end) {
  const std::int64_t nodes = plan_.nodes.count(plan_.schema.edge_types[type].destination, partition);
  const integer_reader starts{offsets};
  end = std::min(end, begin + window_edges(plan_.memory_bytes));
  const std::int64_t first_node = starts.lower_bound(nodes + 1, begin + 1) - 1;
  const std::int64_t end_node = std::min(starts.lower_bound(nodes + 1, end), first_node + window_nodes());
  const auto cursors = cursors_.first(end_node - first_node + 1);
  starts.read(first_node, cursors);
  const std::size_t size = std::min<std::uint64_t>(end, cursors.back()) - begin;
  // Allocated once, for the largest window. Only the pages that are used take memory.
  const std::size_t capacity = std::min(window_edges(plan_.memory_bytes), plan_.edges.total());
  const window sorted{sources_.first(capacity).first(size), rows_.first(capacity).first(size)};

  const integer_reader all_sources{plan_.sources(partition)};
  const std::int64_t first_edge = plan_.edges.offset_in_partition(type, partition);
  std::vector<std::uint64_t> sources;
  std::vector<std::uint32_t> chosen;
  const auto place = [&](std::int64_t edge, std::span<std::uint64_t> destinations) {
    sources.resize(destinations.size());
    chosen.resize(destinations.size());
    all_sources.read(edge, sources);
    // Three short loops without unpredictable branches let the processor overlap the cache misses.
    std::size_t count = 0;
    for (std::uint32_t at = 0; at < destinations.size(); ++at) {
      chosen[count] = at;
      count += destinations[at] - first_node < cursors.size() - 1;
    }
    const auto inside = std::span{chosen}.first(count);
    for (const std::uint32_t at : inside) destinations[at] = cursors[destinations[at] - first_node]++ - begin;
    for (const std::uint32_t at : inside) {
      if (destinations[at] >= size) continue;  // The first and last nodes may reach outside the window.
      sorted.sources[destinations[at]] = sources[at];
      sorted.rows[destinations[at]] = edge - first_edge + at;
    }
  };
  integer_reader{plan_.destinations(partition)}.for_each_block(first_edge,
                                                               first_edge + plan_.edges.count(type, partition), place);
  return sorted;
}

}  // namespace gangway::detail
