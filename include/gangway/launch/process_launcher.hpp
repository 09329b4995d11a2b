#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/group/reductions.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/none.hpp>
#include <gangway/probe/take_inventory.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway {
namespace detail::control {
class worker_adapter;
}

/// A launcher that runs each worker as a process. Each host's agent is `agent_program`, which must call
/// `become_agent_if_asked` and have the same path on every host. An agent is started through srun if its host is in
/// this process's Slurm allocation, directly if its host is this machine, and through ssh otherwise. srun
/// first runs `agent_program` without its arguments, to decrypt them, so a wrapper around it must be a script.
launcher process_launcher(command workers, command agent_program = this_program(), remote_options remote = {});

/// If a launcher started this process as an agent, runs the agent and never returns. Otherwise returns at once.
void become_agent_if_asked(const any_probe& probe = probe::none{});

namespace detail {
void become_agent_if_asked(const any_probe& probe, control::worker_adapter& adapter);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/process_launcher.ipp>
#endif
