#pragma once

#include <functional>
#include <vector>

#include <sys/types.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// The IDs of the processes in /proc.
std::vector<pid_t> all_processes();

/// Forks, and calls `work` in the child. Parent and child are both subreapers, and each kills all its descendants as
/// soon as the other ends. So killing either leaves nothing behind, not even a process that has called `setsid`.
/// The parent also cleans up when `parent_pipe` is readable, even if the child is frozen, and forwards SIGTERM to the
/// child.
///
/// `work` gets a descriptor that becomes readable when the parent is gone, and returns the exit status.
[[noreturn]] void run_under_subreaper(const descriptor& parent_pipe, const std::function<int(const descriptor&)>& work);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/subreaper.ipp>
#endif
