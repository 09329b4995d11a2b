// The column names that leave no doubt. Case and punctuation do not count: `Source_ID` is `sourceid`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// `name` in lower case, with only its letters and digits.
std::string plain_name(std::string_view name);

/// Whether `name` is `id`, `node_id` or the like.
bool names_a_node_id(std::string_view name);

/// Whether `name` is a node type's name, alone or followed by `id`.
bool names_node_type(std::string_view name, std::string_view type);

/// 0 if `name` is that of the sources of edges, and 1 if of their destinations.
std::optional<std::size_t> edge_end_named(std::string_view name);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/column_names.ipp>
#endif
