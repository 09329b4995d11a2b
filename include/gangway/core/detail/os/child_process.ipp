#pragma once

#include <gangway/core/detail/os/child_process.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::array<descriptor, 2> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_system("cannot make a socket pair");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

GANGWAY_INLINE child_process::child_process(const command& what) : own_group_{what.own_group} {
  if (what.input == stream::merge || what.output == stream::merge) {
    fail(errc::invalid_argument, "only a child's errors can be merged, into its output");
  }
  std::array<descriptor, 3> far_ends;
  std::vector<int> sources{connect(STDIN_FILENO, what.input, far_ends[0]),
                           connect(STDOUT_FILENO, what.output, far_ends[1])};
  sources.push_back(what.errors == stream::merge ? sources[1] : connect(STDERR_FILENO, what.errors, far_ends[2]));
  sources.insert(sources.end(), what.descriptors.begin(), what.descriptors.end());
  if (what.orphan_signal != 0) lifeline_ = make_pipe();
  pid_ = spawner{what, std::move(sources), lifeline_}.start();
  pidfd_ = descriptor{static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0))};
  if (!pidfd_) {
    const int cause = errno;
    destroy();
    errno = cause;
    fail_system("cannot watch the process of '{}'", what.program);
  }
}

GANGWAY_INLINE child_process& child_process::operator=(child_process other) noexcept {
  swap(other);
  return *this;
}

GANGWAY_INLINE std::optional<exit_status> child_process::wait(deadline until) {
  if (status_ || !wait_for_any({pidfd()}, until)) return status_;
  signal_group(SIGKILL);  // Before reaping, while the number still cannot be anyone else's.
  siginfo_t info{};
  const bool reaped = reap(info);
  status_ = info.si_code == CLD_EXITED ? exit_status{.code = info.si_status} : exit_status{.signal = info.si_status};
  if (!reaped) {
    status_ = exit_status{.code = -1};
    fail_system("cannot learn how process {} ended (is SIGCHLD ignored?)", pid_);
  }
  return status_;
}

GANGWAY_INLINE void child_process::signal(int number) const {
  if (running()) ::kill(pid_, number);
}

GANGWAY_INLINE void child_process::signal_group(int number) const {
  if (running() && (!own_group_ || ::kill(-pid_, number) != 0)) signal(number);
}

GANGWAY_INLINE void child_process::kill() const {
  signal_group(SIGKILL);
  signal(SIGKILL);  // It may have moved to another group.
}

GANGWAY_INLINE int child_process::connect(int number, stream kind, descriptor& far_end) {
  if (kind == stream::inherit) return ::fcntl(number, F_GETFD) < 0 ? -1 : number;
  if (kind == stream::discard) {
    far_end = descriptor::checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
  } else if (number == STDIN_FILENO) {
    auto [ours, theirs] = make_socket_pair();
    near_ends_[number] = std::move(ours);
    far_end = std::move(theirs);
  } else {
    auto [reading, writing] = make_pipe();
    near_ends_[number] = std::move(reading);
    far_end = std::move(writing);
  }
  return far_end.get();
}

GANGWAY_INLINE bool child_process::reap(siginfo_t& info) const {
  while (::waitid(P_PID, pid_, &info, WEXITED) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

GANGWAY_INLINE void child_process::destroy() noexcept {
  if (!running()) return;
  kill();
  try {
    siginfo_t ignored{};
    if (!pidfd_ || wait_for_any({pidfd()}, std::chrono::seconds{30})) reap(ignored);
  } catch (const error&) {  // Ignored: it is killed, and there is nobody to tell.
  }
}

GANGWAY_INLINE void child_process::swap(child_process& other) noexcept {
  std::swap(pid_, other.pid_);
  std::swap(own_group_, other.own_group_);
  std::swap(status_, other.status_);
  std::swap(pidfd_, other.pidfd_);
  std::swap(lifeline_, other.lifeline_);
  std::swap(near_ends_, other.near_ends_);
}

}  // namespace gangway::detail
