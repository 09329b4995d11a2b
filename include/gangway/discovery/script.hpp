#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

struct script_options {
  std::optional<int> default_slots;             ///< For a host printed without a number; 1 if unset.
  duration timeout = std::chrono::seconds{30};  ///< For one run. The script and its children are then killed.
};

/// The hosts that a program prints, one per line.
class script {
 public:
  /// `text` is the path of a program if such a file exists, and otherwise a command line for `/bin/sh`.
  explicit script(const std::string& text, const script_options& options = {});
  explicit script(const command& what, const script_options& options = {});

  host_list discover(deadline until, const std::stop_token& cancel = {}) const;

  /// A script often prints a file that another program rewrites.
  static bool may_be_incomplete() { return true; }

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
