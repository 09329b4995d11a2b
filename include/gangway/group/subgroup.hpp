#pragma once

#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

/// Makes a subgroup of these ranks, in this order, like those of `process_group::split`. Only the members that it lists
/// call it, all with the same list. Members that have several subgroups in common must make them in the same order.
process_group subgroup(process_group& group, std::span<const int> ranks);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/subgroup.ipp>
#endif
