#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

std::vector<std::int64_t> chunk_sizes(std::int64_t count, std::size_t chunks);

/// A feature of the first node type or the first edge type, in `.npy` files.
struct feature {
  std::string_view name;
  std::vector<std::filesystem::path> files;
};

/// What `metadata.json` holds beyond a `dataset`.
struct metadata_extras {
  std::string_view imported_from;
  std::string_view old_ids;  ///< A file's name.
  std::vector<feature> node_data;
  std::vector<feature> edge_data;
};

/// For a graph with csv chunks. Gives the counts in both spellings, since each version of DGL reads just one.
std::string metadata_of(const dataset& graph, const metadata_extras& extras = {});

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/metadata_writer.ipp>
#endif
