#pragma once

#include <cstddef>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/partition_writer.hpp>

namespace gangway::detail {

inline constexpr std::string_view partition_config_file = "metadata.json";

/// The folder, and the config's key, for the lists of the user's own node IDs.
inline constexpr std::string_view original_id_lists = "original_node_ids";

/// Writes the partition config. Both formats have DGL's keys for the types and ID ranges.
void write_partition_config(const dispatch_plan& plan, const partition_writer& format);

/// Copies the list of a node type's original IDs, if it has one, so that the output is of use without the dataset.
void copy_original_ids(const dispatch_plan& plan, std::size_t type);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/config_writer.ipp>
#endif
