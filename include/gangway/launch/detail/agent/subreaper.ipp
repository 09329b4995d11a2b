#pragma once

#include <csignal>
#include <filesystem>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<pid_t> all_processes() {
  std::vector<pid_t> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", no_proc}) {
    if (const auto pid = parse_integer<pid_t>(entry.path().filename().native())) found.push_back(*pid);
  }
  return found;
}

inline descriptor open_pidfd(pid_t pid) { return descriptor{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))}; }

/// Kills and reaps every descendant. The caller is a subreaper, so the children of each killed process become its own.
inline void kill_descendants(deadline until) {
  siginfo_t info{};
  const auto is_child = [&](pid_t pid) { return ::waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0; };
  while (::waitid(P_ALL, 0, &info, WEXITED | WNOHANG) == 0 && !until.passed()) {
    std::vector<pid_t> children = all_processes();
    std::erase_if(children, std::not_fn(is_child));
    for (const pid_t child : children) ::kill(child, SIGKILL);
    for (const pid_t child : children) {
      if (const descriptor ended = open_pidfd(child)) wait_for_any({ended.get()}, until);
      ::waitpid(child, nullptr, WNOHANG);
    }
  }
}

GANGWAY_INLINE void run_under_subreaper(const descriptor& parent_pipe,
                                        const std::function<int(const descriptor&)>& work) {
  constexpr duration kill_timeout = std::chrono::seconds{20};
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  pipe_ends liveness = make_pipe();
  const pid_t child = ::fork();
  if (child < 0) fail_system("cannot fork the agent process");
  int status = 0;
  if (child == 0) {
    liveness.writing = {};
    ::setpgid(0, 0);  // So that a signal to one process group cannot kill both.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    status = work(liveness.reading);
  } else {
    const descriptor ended = open_pidfd(child);
    const signal_watch preemption{{SIGTERM}, [child](int number) { ::kill(child, number); }};
    wait_for_any({parent_pipe.get(), ended.get()}, clock::time_point::max());
    ::kill(child, SIGKILL);
  }
  kill_descendants(kill_timeout);
  ::_exit(status);  // Skips the user's destructors and buffered output, which are not the agent's.
}

}  // namespace gangway::detail
