#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/run_command.hpp>

namespace gangway {
namespace detail {

std::map<std::string, std::string> own_variables();

inline command_result run_to_end(command what, deadline until) { return run_command(std::move(what), until); }

}  // namespace detail

/// All that a probe may look at. By default that is this host, as this process sees it.
struct probe_context {
  std::filesystem::path root = "/";  ///< Where `sys`, `proc` and `dev` are.
  std::map<std::string, std::string> environment = detail::own_variables();
  std::function<command_result(command, deadline)> run = detail::run_to_end;
  deadline until = std::chrono::seconds{20};

  std::optional<std::string> variable(const std::string& name) const;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/context.ipp>
#endif
