#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/call_plan.hpp>

/// The entry point of each call on a group, as an `algorithm`. It checks the arguments, and selects an algorithm by the
/// size of the data and the group's topology. A header-only program gets code only for the entry points that it names.
namespace gangway::detail::collectives {

task send(team crew, arguments given);
task receive(team crew, arguments given);
task barrier(team crew, arguments given);
task broadcast(team crew, arguments given);
task reduce(team crew, arguments given);
task allreduce(team crew, arguments given);
task scan(team crew, arguments given);
task gather(team crew, arguments given);
task gather_uneven(team crew, arguments given);
task scatter(team crew, arguments given);
task scatter_uneven(team crew, arguments given);
task allgather(team crew, arguments given);
task allgather_uneven(team crew, arguments given);
task all_to_all(team crew, arguments given);
task all_to_all_uneven(team crew, arguments given);
task reduce_scatter(team crew, arguments given);
task reduce_scatter_uneven(team crew, arguments given);

}  // namespace gangway::detail::collectives

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/collectives/algorithm_selection.ipp>
#endif
