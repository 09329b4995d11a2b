#pragma once

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/detail/foreground/console_log.hpp>
#include <gangway/launch/detail/foreground/job_registry.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>

namespace gangway::detail {

/// A host that joins has an environment of its own, and needs only what the job itself has added to ours.
command for_joining_hosts(command workers);

void add_console_log(job_options& options);

/// Prints what a job has published, or why it failed, and gives the status to exit with.
int report(const std::function<job_result()>& run, std::FILE* results = stdout);

/// Drives a job as a command does, to its end. It prints the workers' output unless the options have a sink for that,
/// shows in `gangway status`, and takes this process's signals meanwhile:
///
/// - SIGTERM preempts the job, however often it comes: `timeout` and others send it twice.
/// - SIGINT, SIGHUP and SIGQUIT are passed on and end the job. If it is ending already, they kill the workers.
/// - Once a job that is ending has no workers left, any of these kills this process.
/// - SIGUSR1 and SIGUSR2 are only passed on.
///
/// If discovery is a rendezvous at which another host drives, this one joins that job until it ends. A job that has
/// a `listen_address` for others to come to takes its secret from the environment; any other makes its own.
job_result run_in_foreground(job_options options, worker_source source);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/foreground.ipp>
#endif
