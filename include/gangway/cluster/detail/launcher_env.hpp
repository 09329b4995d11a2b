#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include <gangway/cluster/detail/parent_processes.hpp>
#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/net/detail/host_and_port.hpp>

// What other launchers' environments say about a process.
namespace gangway::detail {

inline constexpr int largest_group = 1'000'000;

/// How the processes find the one that serves their store.
enum class meeting_by {
  address,      ///< It is at `host` and `port`.
  agent_store,  ///< It leaves word in torchrun's store, which is at `host` and `port`.
  file,         ///< It leaves word in a file. Hosts that share no folder try `host`, if there is one.
};

struct launcher_env {
  std::string launcher;  ///< For messages.
  int rank = 0;
  int size = 1;
  std::optional<int> local_size;  ///< The processes on this host, if the launcher says.
  bool serves = false;            ///< True in one process.
  meeting_by way = meeting_by::address;
  std::string launch;      ///< Tells this launch from the user's others. Empty where only the address does.
  std::string host;        ///< Empty if unknown.
  std::uint16_t port = 0;  ///< 0 if unknown.
};

launcher_env place_in(std::string launcher, const char* rank, const char* size, const char* local_size);

/// Nothing if no launcher has given this process a place. Throws if the variables make no sense.
///
/// One launcher may run inside another, and passes on its variables. The one that is usually innermost comes first.
std::optional<launcher_env> detect_launcher();

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/launcher_env.ipp>
#endif
