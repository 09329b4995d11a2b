// Which of a worker's processes get a signal. In `members`, a parent comes before its children.
#pragma once

#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/process_table.hpp>

namespace gangway::detail {

/// Sends `signal` to the processes of the worker that began as `first`, and returns those that got it.
///
/// - SIGUSR1 and SIGUSR2 are notices to the program. They go to the highest processes that catch them, so they pass a
///   wrapper script and do not reach the program's own children. If none catches them, they go to `first`.
/// - SIGKILL, SIGSTOP and SIGCONT go to all.
/// - Any other goes to all but the log filters, such as `tee`, whose death would break the pipe of a process that
/// saves.
std::vector<process_info> signal_tree(const std::vector<process_info>& members, pid_t first, int signal);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/tree_signals.ipp>
#endif
