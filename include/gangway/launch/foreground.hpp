#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/driver.hpp>

// Running a driver as a command-line program does. `job<>` and `gangway run` are built on this.
namespace gangway {

/// Drives a job to its end. The job is listed by `gangway status`, and the workers' output is printed unless
/// `options.on_output` is set. Meanwhile this process's signals are handled:
///
/// - SIGTERM preempts the job. Repeats change nothing, because `timeout` and other tools send it twice.
/// - SIGINT, SIGHUP and SIGQUIT are forwarded and end the job. If it is already ending, the workers are killed.
/// - Once an ending job has no workers left, any of these four kills this process.
/// - SIGUSR1 and SIGUSR2 are only forwarded.
///
/// If discovery is a rendezvous that makes another host the driver, this host joins that job until it ends. A job with
/// a `listen_address` uses `secret::from_environment()`, which other hosts can share; any other has a random secret.
job_result run_in_foreground(job_options options, worker_source source);

/// Whether a Gangway launcher started this process. Agents and workers rerun the driver's command line, and can use
/// this to skip what only the driver should do, such as opening its logs. Call it before `job<>::run` or `execute`.
bool is_agent_or_worker();

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/foreground.ipp>
#endif
