#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/elastic/exit_status.hpp>
#include <gangway/job.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/exit_worker.hpp>
#include <gangway/launch/detail/external_launch.hpp>
#include <gangway/launch/detail/worker_process.hpp>
#include <gangway/launch/foreground.hpp>

namespace gangway {

GANGWAY_INLINE any_job::any_job(any_discovery discovery, any_transport transport, job_options options, workers_as kind,
                                any_probe probe)
    : discovery_{std::move(discovery)},
      transport_{transport},
      options_{std::move(options)},
      kind_{kind},
      probe_{std::move(probe)} {}

GANGWAY_INLINE any_job::any_job(const any_job& other) = default;
GANGWAY_INLINE any_job::any_job(any_job&& other) noexcept = default;
GANGWAY_INLINE any_job& any_job::operator=(const any_job& other) = default;
GANGWAY_INLINE any_job& any_job::operator=(any_job&& other) noexcept = default;
GANGWAY_INLINE any_job::~any_job() = default;

GANGWAY_INLINE int any_job::run(int argc, char** argv, const worker_function& work) const {
  command program = this_program();
  program.arguments.assign(argv + std::min(argc, 1), argv + argc);
  job_options options = options_;
  add_console_log(options);
  try {
    const job_result result = launch(std::move(options), program, work);
    detail::print_now(stdout, result.output);
    if (result.failure) throw error{*result.failure};
    return 0;
  } catch (const std::exception& thrown) {
    write_diagnostic(thrown.what());
    return exit_status_for(thrown);
  }
}

GANGWAY_INLINE job_result any_job::execute(const worker_function& work) const {
  return launch(options_, this_program(), work);
}

GANGWAY_INLINE job_result any_job::launch(job_options options, const command& program,
                                          const worker_function& work) const {
  prepare_process();
  if (kind_ == workers_as::threads) {
    return run_in_foreground(std::move(options), {discovery_, thread_launcher(transport_, work, probe_)});
  }
  run_as_child_if_asked(work);
  const auto other = options.ignore_launcher ? std::nullopt : detect_launcher();
  if (other && other->size > 1 && discovery_.as_rendezvous() == nullptr) {
    return detail::control::run_under_launcher(transport_, options, work);
  }
  const launcher agents = process_launcher(program, program, options.remote);
  return run_in_foreground(std::move(options),
                           {.discovery = discovery_, .launch = agents, .program_for_joining_hosts = program});
}

GANGWAY_INLINE void any_job::run_as_child_if_asked(const worker_function& work) const {
  std::optional<int> status;
  try {
    become_agent_if_asked(probe_);
    if (auto options = join_options::from_environment()) {
      status = detail::run_worker_process(transport_, *std::move(options), work);
    }
  } catch (const error& thrown) {
    // `errc::revoked` means that the job ended before this worker registered, which is not a failure.
    if (thrown.code() != errc::revoked) std::fprintf(stderr, "gangway: %s\n", thrown.what());
    status = thrown.code() == errc::revoked ? 0 : 1;
  }
  if (status) detail::exit_worker(*status, options_.grace_period);
  if (static std::atomic_flag has_run; has_run.test_and_set()) {
    detail::fail(errc::invalid_argument,
                 "a program can run only one job of processes: the workers of a second job would run the first");
  }
}

}  // namespace gangway
