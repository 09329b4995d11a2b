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
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

/// Two connected local stream sockets.
std::array<descriptor, 2> make_socket_pair();

/// A running program, which outlives neither this object nor this process. Any thread may start one and then end;
/// each object is for one thread at a time.
class child_process {
 public:
  /// Throws, with the cause, if the program cannot be executed.
  explicit child_process(const command& what);

  child_process(child_process&& other) noexcept { swap(other); }
  child_process& operator=(child_process other) noexcept;
  ~child_process() { destroy(); }

  pid_t pid() const { return pid_; }

  /// Becomes readable when the child ends. It stays this object's: give an event loop a `dup` of it.
  int pidfd() const { return pidfd_.get(); }

  /// Our ends of the streams that are `stream::pipe`. The input is a socket, so that `MSG_NOSIGNAL` can be used.
  descriptor take_input() { return std::move(near_ends_[STDIN_FILENO]); }
  descriptor take_output() { return std::move(near_ends_[STDOUT_FILENO]); }
  descriptor take_errors() { return std::move(near_ends_[STDERR_FILENO]); }

  /// How the child ended, or nothing if it still runs at the deadline. What is left of its own group is then killed.
  std::optional<exit_status> wait(deadline until);

  /// The same without waiting.
  std::optional<exit_status> status() { return wait(duration::zero()); }

  /// These do nothing once `wait` has seen the end. Without a group of its own, only the child is signalled.
  void signal(int number) const;
  void signal_group(int number) const;
  void kill() const;

 private:
  bool running() const { return pid_ > 0 && !status_; }

  /// Gives the descriptor that the child is to have as `number`.
  int connect(int number, stream kind, descriptor& far_end);

  bool reap(siginfo_t& info) const;

  /// A process stuck in the kernel may not die even of SIGKILL. It is then left as a zombie, so that we do not hang.
  void destroy() noexcept;

  void swap(child_process& other) noexcept;

  pid_t pid_ = -1;
  bool own_group_ = false;
  std::optional<exit_status> status_;
  descriptor pidfd_;
  pipe_ends lifeline_;
  std::array<descriptor, 3> near_ends_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/child_process.ipp>
#endif
