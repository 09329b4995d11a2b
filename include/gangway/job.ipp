#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/job.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway {

GANGWAY_INLINE any_job::any_job(any_discovery discovery, any_transport transport, job_options options, workers_as kind,
                                any_probe probe)
    : discovery_{std::move(discovery)},
      transport_{transport},
      options_{std::move(options)},
      kind_{kind},
      probe_{std::move(probe)} {}

GANGWAY_INLINE int any_job::run(int argc, char** argv, const worker_function& work) const {
  command program = this_program();
  program.arguments.assign(argv + std::min(argc, 1), argv + argc);
  job_options narrated = options_;
  detail::add_console_log(narrated);
  return detail::report([&] { return conduct(std::move(narrated), program, work); });
}

GANGWAY_INLINE job_result any_job::execute(const worker_function& work) const {
  return conduct(options_, this_program(), work);
}

GANGWAY_INLINE job_result any_job::conduct(job_options options, const command& program,
                                           const worker_function& work) const {
  if (kind_ == workers_as::threads) {
    return detail::run_in_foreground(std::move(options), {discovery_, thread_launcher(transport_, work, probe_)});
  }
  take_given_part(work);
  if (const auto place = detail::detect_launcher(); place && place->size > 1 && discovery_.as_rendezvous() == nullptr) {
    return detail::control::run_under_launcher(transport_, options, work);
  }
  const launcher launch = process_launcher(program, program, options.remote);
  return detail::run_in_foreground(std::move(options),
                                   {.discovery = discovery_, .launch = launch, .program_for_joining_hosts = program});
}

GANGWAY_INLINE void any_job::take_given_part(const worker_function& work) const {
  try {
    become_agent_if_asked(probe_);
    if (auto place = join_options::from_environment()) std::exit(be_worker(*std::move(place), work));
  } catch (const error& thrown) {
    // Being turned away by a job that has ended meanwhile is nothing to report.
    if (thrown.code() != errc::revoked) std::fprintf(stderr, "gangway: %s\n", thrown.what());
    std::exit(thrown.code() == errc::revoked ? 0 : 1);
  }
  if (static std::atomic_flag has_run; has_run.test_and_set()) {
    detail::fail(errc::invalid_argument,
                 "a program can run only one job of processes, since the workers of a second would enter the first");
  }
}

GANGWAY_INLINE int any_job::be_worker(join_options place, const worker_function& work) const {
  ::unsetenv("GANGWAY_WORKER");              // What this worker starts is no worker.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // It is a pipe now, and a kill must not take finished lines with it.
  worker self{transport_, std::move(place)};
  const detail::signal_watch preemption{{SIGTERM}, [&](int /*number*/) { self.preempt(); }};
  return detail::control::serve(self, work);
}

}  // namespace gangway
