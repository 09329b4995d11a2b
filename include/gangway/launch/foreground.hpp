#pragma once

#include <csignal>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/driver.hpp>

// Running a driver as a command-line program does. `job<>` and `gangway run` are built on this.
namespace gangway {

struct foreground_options {
  /// The signals that end the job. One of the default four that is left out kills this process, and so the workers.
  std::vector<int> stop_signals{SIGTERM, SIGINT, SIGHUP, SIGQUIT};
};

/// Drives a job to its end. The job is listed by `gangway status`, and the workers' output is printed unless
/// `options.on_output` is set. Meanwhile this process's signals are handled:
///
/// - SIGTERM preempts the job. Repeats change nothing, because `timeout` and other tools send it twice.
/// - Any other stop signal is forwarded and ends the job. If it is already ending, the workers are killed.
/// - Once an ending job has no workers left, any stop signal kills this process.
/// - SIGUSR1 and SIGUSR2 are only forwarded, unless they are stop signals.
/// - SIGTSTP suspends the job and this process, and SIGCONT resumes them.
/// - A signal that is ignored stays ignored.
///
/// If discovery is a rendezvous that makes another host the driver, this host joins that job until it ends. Under
/// etcd and Kubernetes every host does so, whichever of them drives, and a stop signal makes only this one leave.
///
/// A job with a `listen_address` uses `secret::from_environment()`, which other hosts can share; any other has a random
/// secret.
job_result run_in_foreground(job_options options, worker_source source, const foreground_options& foreground = {});

/// Makes this process safe against how it was started. Call it first in `main`; `job<>` and `run_in_foreground` call it
/// too. A closed standard stream gets a placeholder, so that no file takes its number: using the input or the output is
/// an error, and the errors are discarded. Under `ulimit -v`, running out of memory is an error that names that limit.
void prepare_process();

/// Whether a Gangway launcher started this process. Agents and workers rerun the driver's command line, and can use
/// this to skip what only the driver should do, such as opening its logs. Call it before `job<>::run` or `execute`.
bool is_agent_or_worker();

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/foreground.ipp>
#endif
