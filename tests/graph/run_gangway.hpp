#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "support/catch.hpp"

namespace support {

using arguments = std::vector<std::string>;
using numbers = std::vector<std::int64_t>;

inline constexpr std::array transports{"inproc", "tcp", "shm", "auto"};
inline constexpr std::chrono::minutes patience{3};
inline const std::string gangway_program = GANGWAY_BIN_DIR "/gangway";

inline arguments operator+(arguments first, const arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// `lookup` or `cut` on the dataset in a folder, whose partitioning is in `parts` below it.
inline arguments on_dataset(const std::string& subcommand, const std::filesystem::path& folder) {
  return {subcommand, "--dataset", folder, "--parts", folder / "parts"};
}

inline gangway::command_result run_gangway(const arguments& given) {
  return gangway::detail::run_command({.program = gangway_program, .arguments = given}, patience);
}

/// Runs a line of shell, in which "$@" is the command.
inline gangway::command_result in_shell(const std::string& script, const arguments& given) {
  return gangway::detail::run_command({"bash", arguments{"-c", script, "bash", gangway_program} + given}, patience);
}

/// The standard output of a run that must succeed.
inline std::string output_of(const arguments& given) {
  const auto result = run_gangway(given);
  INFO(fmt::format("gangway {}\n{}", fmt::join(given, " "), result.errors));
  REQUIRE(result.status.success());
  return result.output;
}

/// The message of a run that must fail with one line of error and no output.
inline std::string failure_of(const arguments& given) {
  const auto result = run_gangway(given);
  INFO(fmt::format("gangway {}\n{}", fmt::join(given, " "), result.errors));
  CHECK(result.status.shell_code() == 1);
  CHECK(result.output.empty());
  CHECK(std::ranges::count(result.errors, '\n') == 1);
  return result.errors;
}

inline numbers numbers_in(const gangway::detail::json_value& list) {
  numbers values;
  for (const auto& item : list.items()) values.push_back(item.integer());
  return values;
}

}  // namespace support
