#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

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
namespace detail::control {

/// On a host that has joined by itself, the driver's command fills in and its variables win.
inline command workers_for(const agent_config& ticket, command own) {
  if (!ticket.drivers_workers) return own;
  command theirs = ticket.drivers_workers->local();
  if (own.program.empty()) {
    std::error_code unreadable;
    if (!std::filesystem::is_directory(theirs.folder, unreadable)) theirs.folder.clear();
    return theirs;
  }
  for (const auto& [name, value] : theirs.environment) own.environment[name] = value;
  return own;
}

}  // namespace detail::control

/// Starts each worker as a process. Each host's agent is `agent_program`, which must call `become_agent_if_asked`, and
/// lie at the same path on every host. It gets there through srun if the host is in the Slurm allocation that this
/// process is in, directly if the host is this machine, and else through ssh.
inline launcher process_launcher(command workers, command agent_program = this_program(), remote_options remote = {}) {
  namespace control = detail::control;
  const auto job = remote.method == remote_method::ssh ? std::nullopt : detail::variable("SLURM_JOB_ID");
  auto start = [workers = std::move(workers), agent = std::move(agent_program), remote = std::move(remote),
                allocated = detail::slurm_nodes(), gpus = detail::allocated_gpus{job}](
                   const control::agent_config& ticket) mutable -> std::unique_ptr<control::agent_handle> {
    const std::string brief = control::agent_brief::write(ticket, control::workers_for(ticket, workers));
    const bool is_automatic = remote.method == remote_method::automatic;
    const bool is_allocated = std::ranges::count(allocated, ticket.host) > 0;
    if (ticket.drivers_workers || (is_automatic && ticket.is_local && !is_allocated)) {
      return std::make_unique<control::local_agent>(agent, brief);
    }
    if (is_automatic ? is_allocated : remote.method == remote_method::srun) {
      return std::make_unique<control::carried_agent>(control::srun_carrier(ticket.host, gpus.on(ticket.host)),
                                                      control::agent_script(agent, {}) + brief);
    }
    return std::make_unique<control::carried_agent>(
        control::ssh_carrier(ticket.host, remote.ssh_arguments),
        control::agent_script(agent, control::portable_variables()) + brief);
  };
  return detail::private_access::make<launcher>(std::move(start));
}

/// Returns at once, unless a launcher has started this process as an agent. Then it is one, and never returns.
inline void become_agent_if_asked(const any_probe& probe = probe::none{}) {
  const char* source = std::getenv("GANGWAY_AGENT");
  if (source == nullptr) return;
  const detail::descriptor leash{detail::parse_integer<int>(source).value_or(-1)};
  if (!leash) detail::fail(errc::bad_input, "GANGWAY_AGENT is set, but not by a launcher");
  ::unsetenv("GANGWAY_AGENT");
  constexpr duration patience = std::chrono::seconds{30};
  const auto brief = detail::control::agent_brief::read(leash, patience);
  detail::run_with_keeper(leash, [&](const detail::descriptor& keeper) {
    try {
      detail::control::equipment found{probe, brief.configured, true};
      detail::control::process_agent{brief.ticket(), std::move(found), brief.workers.local()}.run(keeper.get());
      return 0;
    } catch (const std::exception& thrown) {
      fmt::print(stderr, "gangway: the agent on {}: {}\n", brief.host, thrown.what());
      return 1;
    }
  });
}

}  // namespace gangway
