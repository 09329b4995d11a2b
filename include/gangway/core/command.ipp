#pragma once

#include <gangway/core/command.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/this_process.hpp>

namespace gangway {

GANGWAY_INLINE command this_program() {
  constexpr const char* self = "/proc/self/exe";
  std::error_code replaced_on_disk;
  // The real path gives the child its proper name in `ps`. The link still works if the file has been rebuilt.
  const auto path = std::filesystem::canonical(self, replaced_on_disk);
  const auto words = detail::command_line_of("self");
  if (words.empty()) detail::fail_system("cannot read /proc/self/cmdline");
  return {.program = replaced_on_disk ? self : path.string(), .arguments = {words.begin() + 1, words.end()}};
}

GANGWAY_INLINE std::string exit_status::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

}  // namespace gangway
