#pragma once

#include <cerrno>

#include <poll.h>
#include <sys/wait.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/exit_watch.hpp>

namespace gangway::detail {

GANGWAY_INLINE exit_watch::exit_watch(pid_t child)
    : thread_{background_thread([child, exited = exited_] {
        siginfo_t info{};
        while (::waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
        exited->notify();
      })} {}

GANGWAY_INLINE exit_watch::~exit_watch() {
  pollfd exited{get(), POLLIN, 0};
  ::poll(&exited, 1, 0) > 0 ? thread_.join() : thread_.detach();
}

}  // namespace gangway::detail
