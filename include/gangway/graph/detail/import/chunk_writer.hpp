// Writes the chunks of edges and of features, from the temporary files of an import.
#pragma once

#include <cstdint>
#include <filesystem>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/detail/import/imported_rows.hpp>

namespace gangway::detail {

/// Appends chunks with these typed IDs to `edges`.
void write_edge_chunks(dataset_editor& editor, dataset::edge_type& edges, const id_column& sources,
                       const id_column& destinations, const progress_callback& on_progress);

/// Adds a feature to an edge type and to its reverse edges, in place of any of that name.
void write_edge_feature(dataset_editor& editor, dataset::edge_type& edges, const feature_values& feature);

/// Adds a feature to a node type, in place of any of that name. The caller writes the rows, and finishes the file.
dataset_editor::new_file start_node_feature(dataset_editor& editor, dataset::node_type& nodes,
                                            const feature_values& feature);

/// Adds a feature whose rows are in the order of the nodes.
void write_node_feature(dataset_editor& editor, dataset::node_type& nodes, const feature_values& feature);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/chunk_writer.ipp>
#endif
