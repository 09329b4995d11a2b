#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/call_plan.hpp>

/// The entry point of each call on a group, as an `algorithm`. It checks the arguments, and selects an algorithm by the
/// size of the data and the group's topology. A header-only program gets code only for the entry points that it names.
namespace gangway::detail::collectives {

task send(collective_context ctx, call_arguments args);
task receive(collective_context ctx, call_arguments args);
task sendrecv(collective_context ctx, call_arguments args);
task probe(collective_context ctx, call_arguments args);
task try_probe(collective_context ctx, call_arguments args);
task barrier(collective_context ctx, call_arguments args);
task broadcast(collective_context ctx, call_arguments args);
task reduce(collective_context ctx, call_arguments args);
task allreduce(collective_context ctx, call_arguments args);
task scan(collective_context ctx, call_arguments args);
task gather(collective_context ctx, call_arguments args);
task gather_uneven(collective_context ctx, call_arguments args);
task scatter(collective_context ctx, call_arguments args);
task scatter_uneven(collective_context ctx, call_arguments args);
task allgather(collective_context ctx, call_arguments args);
task allgather_uneven(collective_context ctx, call_arguments args);
task all_to_all(collective_context ctx, call_arguments args);
task all_to_all_uneven(collective_context ctx, call_arguments args);
task reduce_scatter(collective_context ctx, call_arguments args);
task reduce_scatter_uneven(collective_context ctx, call_arguments args);
/// Any of the calls that reduce, with `avg`.
task average(collective_context ctx, call_arguments args);

}  // namespace gangway::detail::collectives

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/collectives/algorithm_selection.ipp>
#endif
