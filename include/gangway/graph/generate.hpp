#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/limits.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway {

struct generate_options {
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  int chunks = 4;  ///< For each edge type.
  std::uint64_t seed = 0;
  progress_callback on_progress;
};

/// Writes a chunked graph of three node types and four edge types, with uniformly random edges. The same seed gives
/// the same files. It replaces an earlier generated graph in `folder`, but never any other graph.
dataset generate_dataset(const std::filesystem::path& folder, const generate_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/generate.ipp>
#endif
