// Limits on graph input: far above any real graph, and low enough that no sum overflows and that a few lines of
// metadata cannot exhaust memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gangway {

/// The maximum number of nodes, and of edges.
inline constexpr std::int64_t max_graph_size = std::int64_t{1} << 56;

/// The maximum of `generate_options::chunks`.
inline constexpr int max_generated_chunks = 1 << 16;

namespace detail {

inline constexpr std::size_t max_metadata_bytes = 32 << 20;

/// Applies to node types and to edge types separately.
inline constexpr std::size_t max_graph_types = 1 << 16;

/// Over all edge types.
inline constexpr std::size_t max_edge_chunks = 1 << 20;

/// Each member keeps a counter for each type in each partition.
inline constexpr std::size_t max_types_times_partitions = 1 << 24;

/// Values in a row of a file that is imported, or of a feature.
inline constexpr std::size_t max_table_columns = 1 << 18;

/// For a weight, or a node's size.
inline constexpr std::int64_t max_metis_weight = INT32_MAX;

}  // namespace detail
}  // namespace gangway
