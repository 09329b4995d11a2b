// Reads the environment variables of torchrun, TensorFlow, Open MPI, MPICH and srun.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// How the processes find the store through which they form their group.
enum class rendezvous_method {
  address,         ///< The store is at `host` and `port`.
  torchrun_store,  ///< Its address is published in torchrun's store, which is at `host` and `port`.
  file,            ///< Its address is published in a file. Hosts that share no folder try `host`, if that is known.
};

struct launcher_env {
  std::string launcher;  ///< The name to use in messages.
  int rank = 0;
  int size = 1;
  std::optional<int> local_size;  ///< The number of processes on this host, if the launcher gives it.
  bool serves_store = false;      ///< True in exactly one process.
  rendezvous_method method = rendezvous_method::address;
  std::string launch_id;   ///< Tells this launch from the user's others. Empty if only the address does.
  std::string host;        ///< Empty if unknown.
  std::uint16_t port = 0;  ///< 0 if unknown.
};

/// Returns nothing if no launcher has given this process a rank, and throws if the variables are invalid.
///
/// A launcher that runs inside another passes on the outer one's variables, so the usual innermost is tried first.
std::optional<launcher_env> read_launcher_env();

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/launcher_env.ipp>
#endif
