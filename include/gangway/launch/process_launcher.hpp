#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>
#include <gangway/launch/detail/remote/agent_handles.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>
#include <gangway/launch/detail/remote/slurm_gpus.hpp>
#include <gangway/probe/none.hpp>

namespace gangway {

/// Starts each worker as a process. Each host's agent is `agent_program`, which must call `become_agent_if_asked`, and
/// lie at the same path on every host. It gets there through srun if the host is in the Slurm allocation that this
/// process is in, directly if the host is this machine, and else through ssh.
launcher process_launcher(command workers, command agent_program = this_program(), remote_options remote = {});

/// Returns at once, unless a launcher has started this process as an agent. Then it is one, and never returns.
void become_agent_if_asked(const any_probe& probe = probe::none{});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/process_launcher.ipp>
#endif
