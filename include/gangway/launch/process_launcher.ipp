#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>
#include <gangway/launch/detail/remote/agent_handles.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>
#include <gangway/launch/detail/remote/slurm_gpus.hpp>
#include <gangway/launch/process_launcher.hpp>

namespace gangway::detail::control {

/// The command that a host's workers run. A host that joined by itself runs the driver's command unless it has its own,
/// and the driver's environment variables take precedence either way.
inline command worker_command(const agent_config& config, command own) {
  if (!config.drivers_workers) return own;
  command from_driver = config.drivers_workers->local();
  if (own.program.empty()) {
    std::error_code unreadable;
    if (from_driver.folder.empty() || std::filesystem::is_directory(from_driver.folder, unreadable)) return from_driver;
    const auto fallback = fallback_folder();
    if (!fallback) fail(errc::bad_input, "{}", missing_folder_message(from_driver.folder));
    from_driver.folder = *fallback;
    return from_driver;
  }
  for (const auto& [name, value] : from_driver.environment) own.environment[name] = value;
  return own;
}

/// Makes the launcher's standard input, which a local agent has as another descriptor, this process's own.
inline void take_launchers_input() {
  const descriptor input{parse_integer<int>(variable("GANGWAY_AGENT_INPUT").value_or("")).value_or(-1)};
  ::unsetenv("GANGWAY_AGENT_INPUT");
  if (input) ::dup2(input.get(), STDIN_FILENO);
}

}  // namespace gangway::detail::control

namespace gangway {

GANGWAY_INLINE launcher process_launcher(command workers, command agent_program, remote_options remote) {
  namespace control = detail::control;
  const auto allocation =
      remote.method == remote_method::ssh ? std::vector<detail::slurm_component>{} : detail::slurm_components();
  auto start = [workers = std::move(workers), agent = std::move(agent_program), remote = std::move(remote), allocation,
                gpus = detail::allocated_gpus{allocation}](
                   const control::agent_config& config) mutable -> std::unique_ptr<control::agent_handle> {
    const std::string bootstrap = control::bootstrap_message::encode(config, control::worker_command(config, workers));
    const bool is_automatic = remote.method == remote_method::automatic;
    const auto part = std::ranges::find_if(
        allocation, [&](const auto& each) { return std::ranges::count(each.nodes, config.host) > 0; });
    const bool is_allocated = part != allocation.end();
    if (config.drivers_workers || (is_automatic && config.is_local && !is_allocated)) {
      return control::start_local_agent(agent, bootstrap);
    }
    if (is_automatic ? is_allocated : remote.method == remote_method::srun) {
      control::relay_client relay{agent, bootstrap};
      command srun = control::srun_command(config.host, gpus.on(config.host),
                                           is_allocated ? part->het_group : std::nullopt, relay.script());
      return control::start_srun_agent(std::move(srun), std::move(relay));
    }
    return control::start_ssh_agent(control::ssh_command(config.host, remote.ssh_arguments),
                                    control::agent_script(agent, control::portable_variables()) + bootstrap);
  };
  return detail::private_access::make<launcher>(std::move(start));
}

GANGWAY_INLINE void become_agent_if_asked(const any_probe& probe) {
  detail::control::worker_adapter adapter;
  detail::become_agent_if_asked(probe, adapter);
}

GANGWAY_INLINE void detail::become_agent_if_asked(const any_probe& probe, control::worker_adapter& adapter) {
  const char* number = std::getenv("GANGWAY_AGENT");
  if (number == nullptr) return;
  const detail::descriptor parent_pipe{detail::parse_integer<int>(number).value_or(-1)};
  if (!parent_pipe) {
    detail::fail(errc::bad_input,
                 "GANGWAY_AGENT is {}, which is not a file descriptor; unset it unless gangway started this process",
                 detail::excerpt(number));
  }
  ::unsetenv("GANGWAY_AGENT");
  detail::control::take_launchers_input();
  constexpr duration bootstrap_timeout = std::chrono::seconds{30};
  const auto bootstrap = detail::control::bootstrap_message::read(parent_pipe, bootstrap_timeout);
  // The report must precede the closing of the parent pipe, after which the driver may kill this process.
  const auto report = [&](const std::exception& thrown) {
    write_diagnostic(fmt::format("the agent on {} failed: {}", bootstrap.host, thrown.what()));
    return 1;
  };
  try {
    detail::run_under_subreaper(parent_pipe, [&](const detail::descriptor& subreaper) {
      try {
        detail::control::run_process_agent(bootstrap.config(), probe, bootstrap.workers.local(), adapter,
                                           subreaper.get());
        return 0;
      } catch (const std::exception& thrown) {
        return report(thrown);
      }
    });
  } catch (const std::exception& thrown) {
    std::_Exit(report(thrown));
  }
}

}  // namespace gangway
