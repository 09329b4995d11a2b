// Opens the edge chunks of a dataset, in any format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/chunk_reader.hpp>

namespace gangway::detail {

/// The metadata and all edge chunks.
std::vector<std::filesystem::path> edge_files_of(const dataset& graph);

input_file open_edge_chunk(const dataset& graph, const dataset::edge_type& edges, std::size_t chunk);

/// With more splits than this, some would be empty or would repeat the work of others.
std::uint64_t max_splits_of_chunk(const dataset& graph, const dataset::edge_type& edges, std::size_t chunk);

/// `name:line: "text"` of the title line of a csv chunk, if it has one. It may really be a mistyped row.
std::optional<std::string> title_of_chunk(const dataset::edge_type& edges, std::size_t chunk);

std::unique_ptr<chunk_reader> make_chunk_reader(const dataset& graph, const dataset::edge_type& edges,
                                                std::size_t chunk);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/edge_chunks.ipp>
#endif
