#pragma once

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/elastic/summary.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/launch/detail/foreground/external_launch.hpp>
#include <gangway/launch/detail/foreground/foreground.hpp>
#include <gangway/launch/process_launcher.hpp>
#include <gangway/launch/thread_launcher.hpp>
#include <gangway/probe/none.hpp>

namespace gangway {

enum class workers_as { processes, threads };

/// An elastic job whose policies are chosen at run time. `job` is the same with them chosen at compile time.
///
/// One binary is driver, agent and worker: it is executed again for each, so whatever comes before `run` or `execute`
/// happens in all of them. Only in the driver do those calls return, and a program can make only one.
///
/// If another launcher, such as srun or mpirun, has started several of this program, they are the workers, and the
/// first also drives. The calls then return in all of them.
class any_job {
 public:
  any_job(any_discovery discovery, any_transport transport, job_options options = {},
          workers_as kind = workers_as::processes, any_probe probe = probe::none{})
      : discovery_{std::move(discovery)},
        transport_{transport},
        options_{std::move(options)},
        kind_{kind},
        probe_{std::move(probe)} {}

  /// Runs `work` in every worker, prints what the job published or why it failed, and gives the status for `main`.
  [[nodiscard]] int run(int argc, char** argv, const worker_function& work) const {
    command program = this_program();
    program.arguments.assign(argv + std::min(argc, 1), argv + argc);
    job_options narrated = options_;
    detail::add_console_log(narrated);
    return detail::report([&] { return conduct(std::move(narrated), program, work); });
  }

  /// The same, but leaves the result to the caller.
  [[nodiscard]] job_result execute(const worker_function& work) const {
    return conduct(options_, this_program(), work);
  }

 private:
  job_result conduct(job_options options, const command& program, const worker_function& work) const {
    if (kind_ == workers_as::threads) {
      return detail::run_in_foreground(std::move(options), {discovery_, thread_launcher(transport_, work, probe_)});
    }
    take_given_part(work);
    if (const auto place = detail::detect_launcher();
        place && place->size > 1 && discovery_.as_rendezvous() == nullptr) {
      return detail::control::run_under_launcher(transport_, options, work);
    }
    const launcher launch = process_launcher(program, program, options.remote);
    return detail::run_in_foreground(std::move(options),
                                     {.discovery = discovery_, .launch = launch, .program_for_joining_hosts = program});
  }

  /// Returns only in a process that no Gangway launcher has started.
  void take_given_part(const worker_function& work) const {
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

  int be_worker(join_options place, const worker_function& work) const {
    ::unsetenv("GANGWAY_WORKER");              // What this worker starts is no worker.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // It is a pipe now, and a kill must not take finished lines with it.
    worker self{transport_, std::move(place)};
    const detail::signal_watch preemption{{SIGTERM}, [&](int /*number*/) { self.preempt(); }};
    return detail::control::serve(self, work);
  }

  any_discovery discovery_;
  any_transport transport_;
  job_options options_;
  workers_as kind_;
  any_probe probe_;
};

/// An elastic job: where its hosts come from, how its members talk, and how each host finds its devices.
/// Its workers are processes, or threads if the transport says `static constexpr bool same_process = true`.
template <discovery_policy Discovery, transport_policy Transport, probe_policy Probe = probe::none>
class job : public any_job {
 public:
  explicit job(Discovery discovery, job_options options = {}, Probe probe = {})
      : any_job{std::move(discovery), any_transport::of<Transport>(), std::move(options),
                uses_threads ? workers_as::threads : workers_as::processes, std::move(probe)} {}

 private:
  static constexpr bool uses_threads = requires { requires Transport::same_process; };
};

}  // namespace gangway
