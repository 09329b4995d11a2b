#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <random>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway {

struct partition_options {
  std::uint32_t partitions = 0;
  std::uint64_t seed = 0;
  progress_callback on_progress;
};

/// Writes a random partitioning of `graph` into `folder`, where it replaces an earlier partitioning but no other file.
/// For `-` it prints one list, as `gpmetis` writes it. Partition sizes differ by at most one node, also within each
/// type. The same seed gives the same files.
void partition_randomly(const dataset& graph, const std::filesystem::path& folder, const partition_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/random_partition.ipp>
#endif
