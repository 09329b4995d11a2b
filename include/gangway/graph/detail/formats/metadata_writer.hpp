// Formats the metadata.json of a generated or imported dataset.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>

namespace gangway::detail {

/// Splits `count` evenly over `chunks`.
std::vector<std::int64_t> chunk_sizes(std::int64_t count, std::size_t chunks);

/// What `metadata.json` holds beyond a `dataset`.
struct metadata_extras {
  std::string imported_from;
  std::set<std::filesystem::path> imported_files;
  std::vector<std::pair<std::string, std::string>> other_keys;  ///< The user's own, each with its JSON.
};

/// Whether `format_metadata` writes this key from a dataset or its extras.
bool is_metadata_key(std::string_view key);

/// It writes the counts both per type and per chunk, since each DGL version reads only one.
std::string format_metadata(const dataset& graph, const metadata_extras& extras = {});

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/metadata_writer.ipp>
#endif
