// The two passes over the partitioning: one counts, and one writes each node where the counts put it.
#pragma once

#include <cstdint>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/row_scatter.hpp>

namespace gangway::detail {

/// Adds an item's nodes to `counts`, which has one for each partition. Returns the number of rows that it read.
std::int64_t count_nodes(const dispatch_plan& plan, std::size_t item, std::span<std::int64_t> counts);

/// Writes an item's part of the node table, its original IDs and its features.
void scatter_nodes(const dispatch_plan& plan, std::size_t item, row_scatter& scatter);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/node_passes.ipp>
#endif
