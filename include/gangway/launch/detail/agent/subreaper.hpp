#pragma once

#include <functional>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Forks, and calls `work` in the child. Parent and child are both subreapers, and each kills all its descendants as
/// soon as the other ends. So killing either leaves nothing behind, not even a process that has called `setsid`.
/// When `parent_pipe` is readable, the parent asks the child to quit, and cleans up even if the child is frozen. It
/// forwards SIGTERM to the child.
///
/// `work` gets a socket that becomes readable when it must quit, and returns the exit status.
[[noreturn]] void run_under_subreaper(const descriptor& parent_pipe, const std::function<int(const descriptor&)>& work);

/// For `work`: makes the parent wait this long for it to quit. Otherwise the parent does not wait at all.
void reserve_time_to_quit(int subreaper, duration time);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/subreaper.ipp>
#endif
