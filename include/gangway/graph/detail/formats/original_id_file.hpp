#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>

namespace gangway::detail {

/// Reads the original IDs of a renumbered type, in the order of its nodes, and checks their count. Integers go to
/// `on_integers` in batches, and strings to `on_string`.
void read_original_ids(const dataset::node_type& type,
                       const std::function<void(std::span<const std::int64_t>)>& on_integers,
                       const std::function<void(std::string_view)>& on_string);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/original_id_file.ipp>
#endif
