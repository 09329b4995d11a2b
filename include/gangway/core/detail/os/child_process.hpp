#pragma once

#include <array>
#include <csignal>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/exit_watch.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

/// Two connected local stream sockets.
std::array<descriptor, 2> make_socket_pair();

/// When the rest of a child's own process group is killed.
enum class group_ends { with_child, with_owner };

/// A child process, which is killed when this object is destroyed or this process dies. It survives the thread that
/// started it. Each object is for one thread at a time.
class child_process {
 public:
  /// Throws, with the cause, if the program cannot be executed.
  explicit child_process(const command& what, group_ends group = group_ends::with_child);

  child_process(child_process&& other) noexcept { swap(other); }
  child_process& operator=(child_process other) noexcept;
  ~child_process() { destroy(); }

  pid_t pid() const { return pid_; }

  /// Becomes readable when the child exits. This object owns it, so give an event loop a `dup` of it.
  int exit_descriptor() const { return exited_->get(); }

  /// The parent's ends of the `stream::pipe` streams. The input is a socket, which allows `MSG_NOSIGNAL`.
  descriptor take_input() { return std::move(parent_ends_[STDIN_FILENO]); }
  descriptor take_output() { return std::move(parent_ends_[STDOUT_FILENO]); }
  descriptor take_errors() { return std::move(parent_ends_[STDERR_FILENO]); }

  /// The exit status, or nothing at the deadline.
  std::optional<exit_status> wait(deadline until);

  /// The same without waiting.
  std::optional<exit_status> status() { return wait(duration::zero()); }

  /// These do nothing once `wait` has seen the exit. Without a group of its own, only the child is signalled.
  void signal(int number) const;
  void signal_group(int number) const;
  void kill() const;

 private:
  bool running() const { return pid_ > 0 && !status_; }

  /// Returns the descriptor that becomes the child's descriptor `number`.
  int connect(int number, stream kind, descriptor& child_end);

  bool reap(siginfo_t& info) const;

  /// Kills and reaps the child. One stuck in the kernel may survive SIGKILL, and is left unreaped rather than hang.
  void destroy() noexcept;

  void swap(child_process& other) noexcept;

  pid_t pid_ = -1;
  bool own_group_ = false;
  group_ends group_ = group_ends::with_child;
  std::optional<exit_status> status_;
  std::unique_ptr<exit_watch> exited_;
  pipe_ends parent_death_pipe_;
  std::array<descriptor, 3> parent_ends_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/child_process.ipp>
#endif
