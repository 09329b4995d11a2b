#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

using partition_visitor = std::function<void(std::span<const std::uint32_t>)>;

/// Loads one share of an assignment, and passes its checked partition numbers to `visit` in blocks of `block_nodes`,
/// however the loader appends them. Returns the number of nodes. Those past the type's count are counted, not passed.
std::int64_t load_in_blocks(const assignment& parts, const assignment::share& share, std::size_t block_nodes,
                            const partition_visitor& visit);

/// Throws unless the shares of a type held `found` nodes, as many as it has.
void check_node_count(const assignment::node_type& type, std::int64_t found);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/assignment_blocks.ipp>
#endif
