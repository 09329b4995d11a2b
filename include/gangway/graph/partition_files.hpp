#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/partition_limit.hpp>

namespace gangway {
namespace detail {

std::filesystem::path partition_meta_in(const std::filesystem::path& folder);

std::filesystem::path partition_file_in(const std::filesystem::path& folder, const dataset::node_type& type);

}  // namespace detail

/// The partitioning of `graph` in a folder of DGL's `<ntype>.txt` files, or in one file as `gpmetis` writes it, for a
/// `lookup_service` to load. One file is read through here to count the partitions, unless its name ends in `.part.K`.
assignment read_assignment(const dataset& graph, const std::filesystem::path& path);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/partition_files.ipp>
#endif
