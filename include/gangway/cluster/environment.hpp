#pragma once

#include <optional>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/detail/listen_address.hpp>
#include <gangway/cluster/detail/rendezvous_store.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/memory.hpp>

namespace gangway {

/// Whether another launcher has given this process a place in a group. A Slurm batch script has none.
bool has_group_environment();

/// Joins the processes that another launcher has started, by the first of these that is there: `RANK` and `WORLD_SIZE`
/// (torchrun's and `gangway run`'s), `TF_CONFIG`, mpirun's variables, srun's. One process serves a store while the
/// group forms. The secret is `secret::from_environment()`.
process_group join_from_environment(any_transport transport, const group_options& options = {});

template <transport_policy Transport>
process_group join_from_environment(const group_options& options = {}) {
  return join_from_environment(any_transport::of<Transport>(), options);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/environment.ipp>
#endif
