// Formats the metadata.json of a generated or imported dataset.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/io/even_split.hpp>

namespace gangway::detail {

/// Splits `count` evenly over `chunks`.
std::vector<std::int64_t> chunk_sizes(std::int64_t count, std::size_t chunks);

/// A feature of the first node type or the first edge type, in `.npy` files.
struct feature_files {
  std::string_view name;
  std::vector<std::filesystem::path> files;
};

/// What `metadata.json` holds beyond a `dataset`.
struct metadata_extras {
  std::string_view imported_from;
  std::string_view old_ids;  ///< The name of the file of original IDs, if there is one.
  std::vector<feature_files> node_data;
  std::vector<feature_files> edge_data;
};

/// For a graph with csv chunks. It writes the counts both per type and per chunk, since each DGL version reads only
/// one.
std::string format_metadata(const dataset& graph, const metadata_extras& extras = {});

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/metadata_writer.ipp>
#endif
