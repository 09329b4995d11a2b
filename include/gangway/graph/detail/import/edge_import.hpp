#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/detail/import/source_files.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

/// Adds the edges in `sources` to the dataset as one type, with their nodes and features.
void import_edges(const source_files& sources, const import_options& options, dataset_editor& editor);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/edge_import.ipp>
#endif
