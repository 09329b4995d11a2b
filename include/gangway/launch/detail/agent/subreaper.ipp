#pragma once

#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/exit_watch.hpp>
#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

/// Kills and reaps every descendant. The caller is a subreaper, so the children of each killed process become its own.
inline void kill_descendants() {
  const deadline until = std::chrono::seconds{20};
  const signals_blocked blocked;
  sigset_t child_ended;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  for (siginfo_t info{}; ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG) == 0 && !until.passed(); info = {}) {
    if (info.si_pid != 0) continue;
    for (const pid_t child : own_children()) ::kill(child, SIGKILL);
    constexpr timespec limit{0, 20'000'000};  // A thread of the user's may take the signal.
    ::sigtimedwait(&child_ended, nullptr, &limit);
  }
}

/// Has the kernel send SIGCONT to this process when the other end closes. No other process may be left to do that.
inline void continue_on_close(const descriptor& pipe) {
  ::fcntl(pipe.get(), F_SETOWN, ::getpid());
  ::fcntl(pipe.get(), F_SETSIG, SIGCONT);
  ::fcntl(pipe.get(), F_SETFL, ::fcntl(pipe.get(), F_GETFL) | O_ASYNC);
}

/// The parent's part: returns once the child has ended, or has had its time to quit.
inline void watch_over(pid_t child, const descriptor& link, const descriptor& parent_pipe) {
  const exit_watch ended{child};
  const signal_watch preemption{{SIGTERM}, [child](int number) { ::kill(child, number); }};
  wait_for_any({parent_pipe.get(), ended.get()}, clock::time_point::max());
  ::shutdown(link.get(), SHUT_WR);
  duration time_to_quit{};
  if (::recv(link.get(), &time_to_quit, sizeof time_to_quit, MSG_DONTWAIT) > 0) {
    wait_for_any({ended.get()}, time_to_quit);
  }
}

GANGWAY_INLINE void run_under_subreaper(const descriptor& parent_pipe,
                                        const std::function<int(const descriptor&)>& work) {
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto [parents_end, childs_end] = make_socket_pair();
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) fail_to_create("the agent process", errno);
  int status = 0;
  if (child == 0) {
    parents_end = {};
    // A new process group, so that one signal cannot kill both. If the input is a terminal, also a new session, since
    // job control would stop a worker that reads it.
    ::isatty(STDIN_FILENO) != 0 ? ::setsid() : ::setpgid(0, 0);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    continue_on_close(parent_pipe);
    status = work(childs_end);
    if (::getppid() == parent) ::kill(parent, SIGCONT);
  } else {
    watch_over(child, parents_end, parent_pipe);
    ::kill(child, SIGKILL);
  }
  kill_descendants();
  ::_exit(status);  // Skips the user's destructors and buffered output, which are not the agent's.
}

GANGWAY_INLINE void reserve_time_to_quit(int subreaper, duration time) {
  ::send(subreaper, &time, sizeof time, MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace gangway::detail
