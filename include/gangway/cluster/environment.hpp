// Forming a group from the processes that mpirun, srun, torchrun or TensorFlow has started.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/memory.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway {
namespace detail {

struct launcher_group {
  process_group group;
  std::string own_address;  ///< Where this process listens, on a network that all the hosts share.
};

launcher_group join_launcher_group(any_transport transport, const group_options& given);

}  // namespace detail

/// What another launcher's environment variables say about this process.
struct launcher_info {
  std::string name;  ///< "srun", "mpirun", "TF_CONFIG" or "RANK and WORLD_SIZE".
  int rank = 0;
  int size = 1;
};

/// The launcher that `join_from_environment` would use, or nothing if none has given this process a rank. Throws
/// `errc::bad_input` if its variables are invalid.
std::optional<launcher_info> detect_launcher();

/// Whether another launcher has given this process a rank, valid or not. False in a Slurm batch script.
bool has_group_environment();

/// Forms a group of the processes that another launcher has started. It uses the first of these that is set: `RANK` and
/// `WORLD_SIZE` (from torchrun or `gangway run`), `TF_CONFIG`, mpirun's variables, srun's variables. One process serves
/// a store while the group forms. The secret is `secret::from_environment()`. `GANGWAY_PORT_RANGE` is the default for
/// `options.ports`, and `GANGWAY_NO_ENCRYPTION=1` clears `options.encrypt`.
process_group join_from_environment(any_transport transport, const group_options& options = {});

template <transport_policy Transport>
process_group join_from_environment(const group_options& options = {}) {
  return join_from_environment(any_transport::of<Transport>(), options);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/environment.ipp>
#endif
