#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>
#include <gangway/graph/detail/import/metis_import.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway {

/// Turns a METIS graph, an edge list or a `.npy` file of edges into a chunked dataset in `folder`. `file` may be a
/// pipe, or `-` for the standard input. It takes under 100 MiB of memory, whatever the graph's size.
///
/// The dataset appears whole or not at all. It replaces an earlier import, but never any other file.
dataset import_dataset(const std::filesystem::path& file, const std::filesystem::path& folder,
                       const import_options& options = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/import.ipp>
#endif
