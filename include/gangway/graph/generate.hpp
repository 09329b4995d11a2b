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

enum class graph_structure : std::uint8_t {
  uniform,      ///< Three node types and four edge types, with uniformly random edges. No partitioning is good.
  geometric,    ///< Points in a square, joined to their nearest neighbors, as in a mesh.
  communities,  ///< Communities of many sizes and heavy-tailed degrees, as in a social network.
};

struct generate_options {
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  int chunks = 4;  ///< For each edge type.
  std::uint64_t seed = 0;
  progress_callback on_progress;
  graph_structure structure = graph_structure::uniform;
};

/// Writes a chunked graph. One with structure has a single node type, and IDs in random order. The same seed gives the
/// same files. It replaces an earlier generated graph in `folder`, but never any other graph.
dataset generate_dataset(const std::filesystem::path& folder, const generate_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/generate.ipp>
#endif
