#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/import/synthesis.hpp>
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

namespace detail {

inline constexpr std::string_view generated_name = "gangway_synthetic";
inline constexpr int most_generated_chunks = 1 << 16;

}  // namespace detail

/// Writes a chunked graph of three node types and four edge types, with uniformly random edges. A seed always gives
/// the same. It replaces an earlier generated graph in `folder`, but never any other.
dataset generate_dataset(const std::filesystem::path& folder, const generate_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/generate.ipp>
#endif
