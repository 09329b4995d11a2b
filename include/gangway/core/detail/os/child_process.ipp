#pragma once

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/process_table.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::array<descriptor, 2> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_system("cannot make a socket pair");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

GANGWAY_INLINE child_process::child_process(const command& what, group_ends group)
    : own_group_{what.own_group}, group_{group} {
  if (what.input == stream::merge || what.output == stream::merge) {
    fail(errc::invalid_argument, "stream::merge is valid only for a command's errors");
  }
  std::array<descriptor, 3> child_ends;
  std::vector<int> sources{connect(STDIN_FILENO, what.input, child_ends[0]),
                           connect(STDOUT_FILENO, what.output, child_ends[1])};
  sources.push_back(what.errors == stream::merge ? sources[1] : connect(STDERR_FILENO, what.errors, child_ends[2]));
  sources.insert(sources.end(), what.descriptors.begin(), what.descriptors.end());
  if (what.orphan_signal != 0) parent_death_pipe_ = make_pipe();
  pid_ = spawner{what, std::move(sources), parent_death_pipe_}.start();
  try {
    exited_ = std::make_unique<exit_watch>(pid_);
  } catch (...) {
    destroy();
    throw;
  }
}

GANGWAY_INLINE child_process& child_process::operator=(child_process other) noexcept {
  swap(other);
  return *this;
}

GANGWAY_INLINE std::optional<exit_status> child_process::wait(deadline until) {
  if (status_) return status_;
  // The descriptor lags behind the exit, of which the caller may know already, through SIGCHLD or a closed pipe.
  siginfo_t info{};
  if (::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0)
    until = std::chrono::seconds{30};
  if (!wait_for_any({exit_descriptor()}, until)) return std::nullopt;
  // Before reaping, while the PID cannot have been reused. Otherwise the closing of `parent_death_pipe_` does it.
  if (group_ == group_ends::with_child) signal_group(SIGKILL);
  const bool reaped = reap(info);
  status_ = info.si_code == CLD_EXITED ? exit_status{.code = info.si_status} : exit_status{.signal = info.si_status};
  if (!reaped) {
    status_ = exit_status{.code = -1};
    fail_system("cannot get the exit status of process {} (is SIGCHLD ignored?)", pid_);
  }
  return status_;
}

// A program that ignores SIGCHLD, or waits for any child, reaps ours, and so frees its ID for another process.
GANGWAY_INLINE void child_process::signal(int number) const {
  if (running() && is_own_child(pid_)) ::kill(pid_, number);
}

GANGWAY_INLINE void child_process::signal_group(int number) const {
  if (running() && is_own_child(pid_) && (!own_group_ || ::kill(-pid_, number) != 0)) ::kill(pid_, number);
}

GANGWAY_INLINE void child_process::kill() const {
  signal_group(SIGKILL);
  signal(SIGKILL);  // It may have moved to another group.
}

GANGWAY_INLINE int child_process::connect(int number, stream kind, descriptor& child_end) {
  if (kind == stream::inherit) return ::fcntl(number, F_GETFD) < 0 ? -1 : number;
  if (kind == stream::discard) {
    child_end = descriptor::checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
  } else if (number == STDIN_FILENO) {
    auto [ours, theirs] = make_socket_pair();
    parent_ends_[number] = std::move(ours);
    child_end = std::move(theirs);
  } else {
    auto [reading, writing] = make_pipe();
    parent_ends_[number] = std::move(reading);
    child_end = std::move(writing);
  }
  return child_end.get();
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
    if (!exited_ || wait_for_any({exit_descriptor()}, std::chrono::seconds{30})) reap(ignored);
  } catch (const error&) {  // Ignored: the child is killed, and a destructor cannot report.
  }
}

GANGWAY_INLINE void child_process::swap(child_process& other) noexcept {
  std::swap(pid_, other.pid_);
  std::swap(own_group_, other.own_group_);
  std::swap(status_, other.status_);
  std::swap(group_, other.group_);
  std::swap(exited_, other.exited_);
  std::swap(parent_death_pipe_, other.parent_death_pipe_);
  std::swap(parent_ends_, other.parent_ends_);
}

}  // namespace gangway::detail
