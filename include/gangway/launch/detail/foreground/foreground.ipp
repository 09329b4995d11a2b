#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/launch/detail/foreground/foreground.hpp>

namespace gangway::detail {

GANGWAY_INLINE command for_joining_hosts(command workers) {
  std::error_code removed;
  workers.folder = std::filesystem::current_path(removed) / workers.folder;
  if (workers.program.find('/') != std::string::npos)
    workers.program = std::filesystem::absolute(workers.program, removed);
  for (const auto& [name, value] : control::portable_variables()) {
    if (name.starts_with("GANGWAY_")) workers.environment.try_emplace(name, value);
  }
  return workers;
}

/// The other hosts are yet to come, and nobody can know how many.
inline void prepare_to_meet(job_options& options, worker_source& source, const rendezvous_entry& here) {
  source.entered_as = here.self.name;
  if (options.listen_address.empty()) options.listen_address = every_interface;
  if (here.port != 0) options.listen_port = here.port;
  options.placement.waits_for_hosts = true;
  for (role& each : options.roles) each.placement.waits_for_hosts = true;
}

GANGWAY_INLINE void add_console_log(job_options& options) {
  options.on_event = [narrate = console_log{}, theirs = std::move(options.on_event)](const event& what) mutable {
    if (theirs) theirs(what);
    narrate(what);
  };
}

GANGWAY_INLINE int report(const std::function<job_result()>& run, std::FILE* results) {
  try {
    const job_result result = run();
    if (result.failure) throw error{*result.failure};
    print_now(results, result.output);
    return 0;
  } catch (const std::exception& thrown) {
    std::fprintf(stderr, "gangway: %s\n", thrown.what());
    return 1;
  }
}

GANGWAY_INLINE job_result run_in_foreground(job_options options, worker_source source) {
  if (rendezvous* meeting = source.discovery.as_rendezvous()) {
    const rendezvous_entry here = meeting->enter(options.elastic_timeout);
    if (!here.drives) {
      const auto run_id = control::portable_command::of(source.program_for_joining_hosts).run_id();
      return {.failure =
                  control::joining_host{*meeting, here, private_access::inner(source.launch), run_id, options}.serve(),
              .was_driver = false};
    }
    prepare_to_meet(options, source, here);
  }
  if (!options.on_output) {
    options.on_output = [](const worker_output& output) { print_now(output.is_error ? stderr : stdout, output.lines); };
  }
  source.program_for_joining_hosts = for_joining_hosts(std::move(source.program_for_joining_hosts));
  secret key = options.listen_address.empty() ? secret::random() : secret::from_environment();
  driver job{std::move(options), source, std::move(key)};
  const auto job_registry = job_registry::light(job.address(), job.secret());
  const auto on_signal = [&job, is_ending = false](int number) mutable {
    if (number == SIGUSR1 || number == SIGUSR2) return job.signal_workers(number);
    if (!std::exchange(is_ending, true)) return number == SIGTERM ? job.preempt() : job.interrupt(number);
    if (job.status().workers.empty()) {  // Only a sink can be holding things up, such as a pipe that nobody reads.
      std::signal(number, SIG_DFL);
      ::kill(::getpid(), number);
    }
    if (number != SIGTERM) job.signal_workers(SIGKILL);
  };
  const signal_watch signals{{SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}, on_signal};
  return *job.wait(clock::time_point::max());
}

}  // namespace gangway::detail
