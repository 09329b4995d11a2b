#pragma once

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/failover/failover_loop.hpp>
#include <gangway/launch/detail/foreground/address_space_limit.hpp>
#include <gangway/launch/detail/foreground/console.hpp>
#include <gangway/launch/detail/foreground/job_registry.hpp>
#include <gangway/launch/detail/foreground/job_signals.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>
#include <gangway/launch/foreground.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

/// The workers' command for a host that joins: absolute paths, plus this process's `GANGWAY_` variables. Such a host
/// keeps the rest of its own environment.
inline command command_for_joining_hosts(command workers) {
  std::error_code ignored;  // The working folder may have been removed.
  workers.folder = std::filesystem::current_path(ignored) / workers.folder;
  if (workers.program.find('/') != std::string::npos) {
    workers.program = std::filesystem::absolute(workers.program, ignored);
  }
  for (const auto& [name, value] : control::portable_variables()) {
    if (name.starts_with("GANGWAY_")) workers.environment.try_emplace(name, value);
  }
  return workers;
}

/// Sets up the driver of a rendezvous. An unknown number of hosts will join, so it must listen and wait for them.
inline void expect_joining_hosts(job_options& options, worker_source& source, const rendezvous_entry& entry) {
  source.entered_as = entry.self.name;
  if (options.listen_address.empty()) options.listen_address = every_interface;
  if (entry.port != 0) options.listen_port = entry.port;
  options.placement.waits_for_hosts = true;
  for (role& each : options.roles) each.placement.waits_for_hosts = true;
}

inline void prepare_to_drive(job_options& options, worker_source& source) {
  if (!options.on_output) {
    options.on_output = [](const worker_output& output) {
      write_console(output.is_error ? stderr : stdout, output.lines);
    };
  }
  source.program_for_joining_hosts = command_for_joining_hosts(std::move(source.program_for_joining_hosts));
}

/// Offers this host to a job whose driver runs elsewhere, or is yet to be elected.
inline job_result join_job(job_options options, worker_source source, const rendezvous_entry& entry,
                           const foreground_options& foreground) {
  check_hosts({entry.self});
  const auto own_workers = control::portable_command::of(source.program_for_joining_hosts);
  control::joining_host host{{entry.self.name, entry.self.slots, source.node, own_workers, entry.instance},
                             private_access::inner(source.launch),
                             options,
                             foreground.stop_signals};
  if (!entry.arbiter) {
    return {.failure = control::join_loop{*source.discovery.as_rendezvous(), entry, host, options}.serve(),
            .was_driver = false};
  }
  expect_joining_hosts(options, source, entry);
  prepare_to_drive(options, source);
  validate(options);
  return control::failover_loop{entry.arbiter, host, options, source}.serve();
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE job_result run_in_foreground(job_options options, worker_source source,
                                            const foreground_options& foreground) {
  prepare_process();
  detail::console::stop_waiting_at(clock::time_point::max());
  if (rendezvous* policy = source.discovery.as_rendezvous()) {
    const rendezvous_entry entry = policy->enter(options.elastic_timeout);
    if (!entry.drives) return detail::join_job(std::move(options), std::move(source), entry, foreground);
    detail::expect_joining_hosts(options, source, entry);
  }
  detail::prepare_to_drive(options, source);
  secret key = options.listen_address.empty() ? secret::random() : secret::from_environment();
  const duration grace_period = options.grace_period;
  driver job{std::move(options), source, std::move(key)};
  const auto registration = detail::job_registry::add(job.address(), job.secret());
  return detail::job_signals{job, foreground.stop_signals, grace_period}.wait();
}

GANGWAY_INLINE void prepare_process() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // `open` returns the lowest free number, which is this one.
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", number == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
  detail::name_address_space_limit();
}

GANGWAY_INLINE bool is_agent_or_worker() {
  return std::getenv("GANGWAY_AGENT") != nullptr || std::getenv("GANGWAY_WORKER") != nullptr;
}

}  // namespace gangway
