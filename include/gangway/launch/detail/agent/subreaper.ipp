#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<pid_t> all_processes() {
  std::vector<pid_t> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", no_proc}) {
    if (const auto pid = parse_integer<pid_t>(entry.path().filename().native())) found.push_back(*pid);
  }
  return found;
}

/// Kills and reaps every descendant. The caller is a subreaper, so each death makes the next ones its children.
inline void kill_descendants(deadline until) {
  siginfo_t news{};
  const auto is_child = [&](pid_t pid) { return ::waitid(P_PID, pid, &news, WEXITED | WNOHANG | WNOWAIT) == 0; };
  while (::waitid(P_ALL, 0, &news, WEXITED | WNOHANG) == 0 && !until.passed()) {
    std::vector<pid_t> children = all_processes();
    std::erase_if(children, std::not_fn(is_child));
    for (const pid_t child : children) ::kill(child, SIGKILL);
    for (const pid_t child : children) {
      if (const descriptor ended = watch_process(child)) wait_for_any({ended.get()}, until);
      ::waitpid(child, nullptr, WNOHANG);
    }
  }
}

GANGWAY_INLINE void run_with_keeper(const descriptor& leash, const std::function<int(const descriptor&)>& work) {
  constexpr duration time_to_die = std::chrono::seconds{20};
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  pipe_ends tie = make_pipe();
  const pid_t child = ::fork();
  if (child < 0) fail_system("cannot start an agent");
  int status = 0;
  if (child == 0) {
    tie.writing = {};
    ::setpgid(0, 0);  // So that no one signal reaches both.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    status = work(tie.reading);
  } else {
    const descriptor ended = watch_process(child);
    const signal_watch preemption{{SIGTERM}, [child](int number) { ::kill(child, number); }};
    wait_for_any({leash.get(), ended.get()}, clock::time_point::max());
    ::kill(child, SIGKILL);
  }
  kill_descendants(time_to_die);
  ::_exit(status);  // What the program set up before it became an agent is not the agent's to flush or tear down.
}

}  // namespace gangway::detail
