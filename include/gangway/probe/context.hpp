#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {
namespace detail {

std::map<std::string, std::string> current_environment();

command_result run_to_completion(command what, deadline until);

}  // namespace detail

/// Everything that a probe may read: files, environment variables and the output of programs. The defaults describe
/// this host as this process sees it.
struct probe_context {
  std::filesystem::path root = "/";  ///< The directory that holds `sys`, `proc` and `dev`.
  std::map<std::string, std::string> environment = detail::current_environment();
  std::function<command_result(command, deadline)> run = detail::run_to_completion;
  deadline until = std::chrono::seconds{20};

  std::optional<std::string> variable(const std::string& name) const;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/context.ipp>
#endif
