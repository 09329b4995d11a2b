#pragma once

#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/this_process.hpp>

namespace gangway {

/// Where one of a child's standard streams leads.
enum class stream {
  inherit,  ///< To the parent's own.
  discard,  ///< To `/dev/null`.
  pipe,     ///< To the parent, which reads or writes the other end.
  merge,    ///< For `errors` only: wherever `output` leads.
};

/// A program and how to start it. No shell is involved, so arguments arrive exactly as given.
struct command {
  std::string program;                 ///< Looked up on the child's `PATH` unless it contains a slash.
  std::vector<std::string> arguments;  ///< Those after the program's name.
  std::map<std::string, std::optional<std::string>> environment;  ///< Changes to ours; `std::nullopt` removes.
  std::filesystem::path folder;                                   ///< The working folder; ours if empty.
  stream input = stream::discard;
  stream output = stream::inherit;
  stream errors = stream::inherit;
  std::vector<int> descriptors;  ///< The child gets copies of these as 3, 4 and so on, and no others.
  bool own_group = true;         ///< The child leads a new process group, and its descendants end with it.
  int orphan_signal = SIGKILL;   ///< What the child and its own group get when this process ends; 0 for nothing.
};

/// This very program with the arguments that it was given, ready to be executed again.
inline command this_program() {
  constexpr const char* self = "/proc/self/exe";
  std::error_code replaced_on_disk;
  // The real path gives the child its proper name in `ps`; the link still works after a rebuild.
  const auto path = std::filesystem::canonical(self, replaced_on_disk);
  const auto words = detail::command_line_of("self");
  if (words.empty()) detail::fail_system("cannot read /proc/self/cmdline");
  return {.program = replaced_on_disk ? self : path.string(), .arguments = {words.begin() + 1, words.end()}};
}

/// How a process ended.
struct exit_status {
  int code = 0;    ///< What it passed to `exit`, if `signal` is 0.
  int signal = 0;  ///< The signal that killed it, or 0.

  bool success() const { return code == 0 && signal == 0; }

  /// The number that a shell would report.
  int shell_code() const { return signal == 0 ? code : 128 + signal; }

  /// Completes a sentence: "exited with status 3", "was killed by signal 9 (Killed)".
  std::string describe() const {
    if (signal == 0) return fmt::format("exited with status {}", code);
    return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
  }

  friend bool operator==(const exit_status&, const exit_status&) = default;
};

/// What a program that has run to its end has left.
struct command_result {
  exit_status status;
  std::string output;
  std::string errors;
};

}  // namespace gangway
