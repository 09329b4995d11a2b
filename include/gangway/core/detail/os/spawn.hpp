#pragma once

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

struct pipe_ends {
  descriptor reading;
  descriptor writing;
};

pipe_ends make_pipe(int flags = 0);

/// The absolute path of the command's program, which stays valid when the child changes directory.
std::string find_program(const command& what);

/// Starts one program with `vfork` and `exec`. The constructor does all the allocation, because the child of a
/// multithreaded process may only make system calls before `exec`.
class spawner {
 public:
  /// `sources[n]` becomes the child's descriptor n; -1 leaves it closed. `parent_death_pipe` is empty or a new pipe.
  spawner(const command& what, std::vector<int> sources, const pipe_ends& parent_death_pipe);

  /// Returns once `exec` has succeeded.
  pid_t start();

 private:
  enum class step { prepare, enter_folder, execute };
  struct failure {
    step at;
    int number;
  };

  char* c_string(const std::string& text) const;

  /// `vfork` costs the same whatever the parent's size. Signals stay blocked so that no handler runs in shared memory.
  pid_t vfork_and_exec(int error_pipe);

  void exec_in_child(int error_pipe) noexcept;

  /// Only the parent holds the ends of the pipe, and the child is their `F_SETOWN` owner. When the parent dies, closing
  /// one end sends the signal through the other. Unlike `PR_SET_PDEATHSIG`, this reaches the whole process group, and
  /// does not fire when only the thread that started the child exits.
  bool arm_parent_death_signal() const noexcept;

  bool arrange_descriptors() noexcept;

  /// Marks every open descriptor from `first` up to be closed by `exec`.
  void close_on_exec_from(int first) const noexcept;

  /// Restores the default handlers and mask. An ignored signal stays ignored, as under `nohup`, except for those that a
  /// program ignores for its own sake, and for SIGTERM, with which a child is asked to stop.
  static void reset_signals() noexcept;

  [[noreturn]] void fail_to_start(failure cause) const;

  const command& what_;
  std::string path_;
  std::vector<int> sources_;
  const pipe_ends& parent_death_pipe_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  long descriptor_limit_ = ::sysconf(_SC_OPEN_MAX);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/spawn.ipp>
#endif
