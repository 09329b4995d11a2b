#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

/// The processes that this one can see.
std::vector<pid_t> all_processes();

inline descriptor watch_process(pid_t pid) { return descriptor{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))}; }

/// Splits this process into a keeper and a child that calls `work`. Each adopts orphans and kills them all as soon as
/// the other ends, so killing either leaves nothing behind, not even a process that has made a session of its own.
/// The keeper also does so when `leash` is readable, whatever state the child is in, and passes SIGTERM on.
///
/// `work` is given a descriptor that becomes readable when the keeper is gone.
[[noreturn]] void run_with_keeper(const descriptor& leash, const std::function<int(const descriptor&)>& work);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/subreaper.ipp>
#endif
