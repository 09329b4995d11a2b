#pragma once

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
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
          workers_as kind = workers_as::processes, any_probe probe = probe::none{});

  /// Runs `work` in every worker, prints what the job published or why it failed, and gives the status for `main`.
  [[nodiscard]] int run(int argc, char** argv, const worker_function& work) const;

  /// The same, but leaves the result to the caller.
  [[nodiscard]] job_result execute(const worker_function& work) const;

 private:
  job_result conduct(job_options options, const command& program, const worker_function& work) const;

  /// Returns only in a process that no Gangway launcher has started.
  void take_given_part(const worker_function& work) const;

  int be_worker(join_options place, const worker_function& work) const;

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

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/job.ipp>
#endif
