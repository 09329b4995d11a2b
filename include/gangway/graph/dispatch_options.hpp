#pragma once

#include <cstdint>

#include <gangway/graph/progress.hpp>

namespace gangway {

enum class dispatch_format : std::uint8_t {
  dgl,  ///< What DGL's `load_partition` and `DistGraph` open.
  npy,  ///< CSC arrays and features as `.npy` files. `graph_partition` reads them.
};

/// The least `dispatch_options::memory_bytes`.
inline constexpr std::uint64_t min_dispatch_memory = 4 << 10;

/// Only `format` affects the output. It must be the same on all members.
struct dispatch_options {
  dispatch_format format = dispatch_format::dgl;
  /// Each member's budget for tables and buffers. What does not fit is read from disk in several passes.
  std::uint64_t memory_bytes = 512 << 20;
  /// About how much input a member processes between commits. Rank 0's value counts.
  std::uint64_t item_bytes = 16 << 20;
  progress_callback on_progress;
};

/// What was written. The edges of an undirected dataset count in both directions.
struct dispatch_report {
  std::uint32_t partitions = 0;
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  std::int64_t halo_nodes = 0;  ///< Summed over the partitions.
  /// Feature arrays of no rows, where a partition lacks their type. DGL's servers cannot put those in shared memory.
  std::int64_t empty_features = 0;
};

}  // namespace gangway
