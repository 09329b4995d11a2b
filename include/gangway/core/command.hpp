#pragma once

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// What one of a child process's standard streams is connected to.
enum class stream {
  inherit,  ///< The same stream of the parent.
  discard,  ///< `/dev/null`.
  pipe,     ///< A pipe, whose other end the parent reads or writes.
  merge,    ///< For `errors` only: the same destination as `output`.
};

/// A program and how to start it. No shell is involved, so arguments arrive exactly as given.
struct command {
  std::string program;                 ///< Looked up on the child's `PATH` unless it contains a slash.
  std::vector<std::string> arguments;  ///< Without the program's name.
  std::map<std::string, std::optional<std::string>> environment;  ///< Overrides the parent's; `std::nullopt` unsets.
  std::filesystem::path folder;                                   ///< The working directory; the parent's if empty.
  stream input = stream::discard;
  stream output = stream::inherit;
  stream errors = stream::inherit;
  std::vector<int> descriptors;  ///< The child gets copies of these as 3, 4 and so on, and inherits no others.
  bool own_group = true;         ///< The child leads a new process group, which is killed when the child exits.
  int orphan_signal = SIGKILL;   ///< Sent to the child, and to its own group, when the parent dies; 0 for none.
};

/// The command that runs the current executable again, with the same arguments.
command this_program();

/// How a process ended.
struct exit_status {
  int code = 0;    ///< The exit code, if `signal` is 0.
  int signal = 0;  ///< The signal that killed it, or 0.

  bool success() const { return code == 0 && signal == 0; }

  /// The number that a shell would report in `$?`.
  int shell_code() const { return signal == 0 ? code : 128 + signal; }

  /// A phrase to follow the process's name: "exited with status 3", "was killed by signal 9 (Killed)".
  std::string describe() const;

  friend bool operator==(const exit_status&, const exit_status&) = default;
};

/// The exit status, standard output and standard error of a finished program.
struct command_result {
  exit_status status;
  std::string output;
  std::string errors;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/command.ipp>
#endif
