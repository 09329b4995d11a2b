#pragma once

#include <array>
#include <csignal>
#include <optional>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

/// Two connected local stream sockets.
inline std::array<descriptor, 2> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_system("cannot make a socket pair");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

/// A running program, which outlives neither this object nor this process. Any thread may start one and then end;
/// each object is for one thread at a time.
class child_process {
 public:
  /// Throws, with the cause, if the program cannot be executed.
  explicit child_process(const command& what) : own_group_{what.own_group} {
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

  child_process(child_process&& other) noexcept { swap(other); }
  child_process& operator=(child_process other) noexcept {
    swap(other);
    return *this;
  }
  ~child_process() { destroy(); }

  pid_t pid() const { return pid_; }

  /// Becomes readable when the child ends. It stays this object's: give an event loop a `dup` of it.
  int pidfd() const { return pidfd_.get(); }

  /// Our ends of the streams that are `stream::pipe`. The input is a socket, so that `MSG_NOSIGNAL` can be used.
  descriptor take_input() { return std::move(near_ends_[STDIN_FILENO]); }
  descriptor take_output() { return std::move(near_ends_[STDOUT_FILENO]); }
  descriptor take_errors() { return std::move(near_ends_[STDERR_FILENO]); }

  /// How the child ended, or nothing if it still runs at the deadline. What is left of its own group is then killed.
  std::optional<exit_status> wait(deadline until) {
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

  /// The same without waiting.
  std::optional<exit_status> status() { return wait(duration::zero()); }

  /// These do nothing once `wait` has seen the end. Without a group of its own, only the child is signalled.
  void signal(int number) const {
    if (running()) ::kill(pid_, number);
  }
  void signal_group(int number) const {
    if (running() && (!own_group_ || ::kill(-pid_, number) != 0)) signal(number);
  }
  void kill() const {
    signal_group(SIGKILL);
    signal(SIGKILL);  // It may have moved to another group.
  }

 private:
  bool running() const { return pid_ > 0 && !status_; }

  /// Gives the descriptor that the child is to have as `number`.
  int connect(int number, stream kind, descriptor& far_end) {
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

  bool reap(siginfo_t& info) const {
    while (::waitid(P_PID, pid_, &info, WEXITED) != 0) {
      if (errno != EINTR) return false;
    }
    return true;
  }

  /// A process stuck in the kernel may not die even of SIGKILL. It is then left as a zombie, so that we do not hang.
  void destroy() noexcept {
    if (!running()) return;
    kill();
    try {
      siginfo_t ignored{};
      if (!pidfd_ || wait_for_any({pidfd()}, std::chrono::seconds{30})) reap(ignored);
    } catch (const error&) {  // Ignored: it is killed, and there is nobody to tell.
    }
  }

  void swap(child_process& other) noexcept {
    std::swap(pid_, other.pid_);
    std::swap(own_group_, other.own_group_);
    std::swap(status_, other.status_);
    std::swap(pidfd_, other.pidfd_);
    std::swap(lifeline_, other.lifeline_);
    std::swap(near_ends_, other.near_ends_);
  }

  pid_t pid_ = -1;
  bool own_group_ = false;
  std::optional<exit_status> status_;
  descriptor pidfd_;
  pipe_ends lifeline_;
  std::array<descriptor, 3> near_ends_;
};

}  // namespace gangway::detail
