#pragma once

#include <cstdint>
#include <filesystem>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/file_array.hpp>

namespace gangway::detail {

/// The layout of a `graph.dgl`: one graph of one node type and one edge type, in COO form, with the six fields that a
/// partition needs.
struct dgl_graph_file {
  /// What it has for each node, and for each edge.
  struct fields {
    file_array ids;    ///< `_ID`, the shuffled ID.
    file_array types;  ///< `_TYPE`
    file_array inner;  ///< 1 if the partition owns it.
  };

  dgl_graph_file(const std::filesystem::path& path, std::int64_t node_count, std::int64_t edge_count);

  file_layout layout;
  file_array sources, destinations;
  fields nodes, edges;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dgl_graph_file.ipp>
#endif
