// Imports files that hold no edges: nodes with their features, or features for edges that the dataset has.
#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/detail/import/source_files.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

void import_nodes(const source_files& sources, const import_options& options, dataset_editor& editor);

void import_edge_features(const source_files& sources, const import_options& options, dataset_editor& editor);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/feature_import.ipp>
#endif
