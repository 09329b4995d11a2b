#pragma once

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/syscall.h>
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

/// The absolute path of the command's program, so that a change of folder does not alter its meaning.
std::string find_program(const command& what);

/// Starts one program. The constructor does all that allocates, because the child of a process with threads may only
/// make system calls until it executes.
class spawner {
 public:
  /// `sources[n]` becomes the child's descriptor n; -1 leaves it closed. `death_watch` is empty or a new pipe.
  spawner(const command& what, std::vector<int> sources, const pipe_ends& death_watch);

  /// Returns once the program has replaced the child.
  pid_t start();

 private:
  enum class step { prepare, enter_folder, execute };
  struct failure {
    step at;
    int number;
  };

  char* c_string(const std::string& text) const;

  /// `vfork` costs the same whatever the parent's size. Signals stay blocked so that no handler runs in shared memory.
  pid_t split(int report);

  void become_program(int report) noexcept;

  /// The parent alone keeps both ends of a pipe. When it dies the kernel closes one, which signals the other's owner.
  /// Unlike `PR_SET_PDEATHSIG`, this reaches the whole group, and does not fire when only the starting thread ends.
  bool arm_lifeline() const noexcept;

  bool arrange_descriptors() noexcept;

  /// The child starts afresh, except that `nohup` still covers it.
  static void reset_signals() noexcept;

  [[noreturn]] void explain(failure cause) const;

  const command& what_;
  std::string path_;
  std::vector<int> sources_;
  const pipe_ends& lifeline_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  long descriptor_limit_ = ::sysconf(_SC_OPEN_MAX);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/spawn.ipp>
#endif
