#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gangway/core/detail/os/run_command.hpp>

#include "support/catch.hpp"
#include "support/running_program.hpp"

// Helpers for running the `gangway` command in tests.
namespace support {

using words = std::vector<std::string>;

inline constexpr const char* gangway_path = GANGWAY_BIN_DIR "/gangway";

inline gangway::command gangway_command(words arguments) {
  return {.program = gangway_path, .arguments = std::move(arguments)};
}

inline gangway::command_result run_to_end(words arguments) {
  return gangway::detail::run_command(gangway_command(std::move(arguments)), std::chrono::minutes{2});
}

/// The command line of `gangway run`, with events written to descriptor 3.
inline gangway::command job_command(words flags, const words& program) {
  flags.insert(flags.begin(), {"run", "--events", "/dev/fd/3"});
  flags.emplace_back("--");
  flags.insert(flags.end(), program.begin(), program.end());
  return gangway_command(std::move(flags));
}

inline words shell(const std::string& script) { return {"/bin/sh", "-c", script}; }

/// A worker that prints its rank, the size, its restart count and its pid, and then sleeps.
inline const words idle_worker =
    shell("echo rank=$RANK size=$WORLD_SIZE start=$TORCHELASTIC_RESTART_COUNT pid=$$; exec sleep 600");

inline words sorted_lines(std::string_view text) {
  words lines = running_program::lines_with(text, "");
  std::ranges::sort(lines);
  return lines;
}

inline void require_exit(running_program& job, int code) {
  const int found = job.finish().shell_code();
  INFO(job.transcript());
  REQUIRE(found == code);
}

}  // namespace support
