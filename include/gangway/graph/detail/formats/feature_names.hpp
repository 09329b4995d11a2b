#pragma once

#include <string_view>

// The features in a dataset's `node_data` and `edge_data` that have a meaning of their own.
namespace gangway::detail {

inline constexpr std::string_view node_size_feature = "metis_size";
inline constexpr std::string_view node_weight_feature = "metis_vertex_weights";
inline constexpr std::string_view edge_weight_feature = "metis_weight";

inline bool is_weight_feature(std::string_view name) {
  return name == node_size_feature || name == node_weight_feature || name == edge_weight_feature;
}

}  // namespace gangway::detail
