#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/launch/process_launcher.hpp>

namespace gangway::detail::control {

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

}  // namespace gangway::detail::control

namespace gangway {

GANGWAY_INLINE launcher process_launcher(command workers, command agent_program, remote_options remote) {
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

GANGWAY_INLINE void become_agent_if_asked(const any_probe& probe) {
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
