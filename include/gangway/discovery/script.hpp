#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/discovery/detail/host_text.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

struct script_options {
  std::optional<int> default_slots;             ///< For a host printed without a number; 1 if unset.
  duration timeout = std::chrono::seconds{30};  ///< For one run. The script and its children are then killed.
};

/// The hosts that a program prints, one a line.
class script {
 public:
  /// `text` is the path of a program, whatever characters it holds, or else a command line for `/bin/sh`.
  explicit script(const std::string& text, const script_options& options = {});
  explicit script(const command& what, const script_options& options = {}) : script{what, options, what.program} {}

  host_list discover(deadline until, const std::stop_token& cancel = {}) const;

 private:
  script(command what, const script_options& options, const std::string& name);

  static command command_for(const std::string& text);

  command_result run(deadline until, const std::stop_token& cancel) const;

  command command_;
  script_options options_;
  std::string name_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/script.ipp>
#endif
