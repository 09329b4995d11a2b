#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/detail/import/imported_rows.hpp>

namespace gangway::detail {

struct placed_feature {
  const feature_values* feature;
  std::optional<number> fill;      ///< For the nodes without a row, which are otherwise an error.
  std::optional<number> constant;  ///< For the nodes with one, if the feature has no values of its own.
};

/// Writes features of `nodes`, given the typed ID that each row is for. `known` is the type before the import, and
/// `source` names the files.
void place_rows(dataset_editor& editor, dataset::node_type& nodes, const dataset::node_type& known,
                const id_column& typed_ids, std::span<const placed_feature> features, std::string_view source);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/row_placement.ipp>
#endif
