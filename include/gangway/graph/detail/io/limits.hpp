#pragma once

#include <cstddef>
#include <cstdint>

// Far above any real graph, and far below where a sum overflows or a few lines of metadata could fill the memory.
namespace gangway::detail {

/// The most nodes, and the most edges.
inline constexpr std::int64_t largest_graph = std::int64_t{1} << 56;

/// Of `metadata.json`.
inline constexpr std::size_t most_metadata_bytes = 32 << 20;

/// Of nodes, and of edges.
inline constexpr std::size_t most_types = 1 << 16;

/// Of all edge types together.
inline constexpr std::size_t most_chunks = 1 << 20;

/// Each member keeps a count for each type in each partition.
inline constexpr std::size_t most_types_times_partitions = 1 << 24;

/// An edge's weight or a node's size, as in METIS.
inline constexpr std::int64_t largest_weight = INT32_MAX;

}  // namespace gangway::detail
