#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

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
  explicit script(const std::string& text, const script_options& options = {})
      : script{command_for(text), options, text} {}
  explicit script(const command& what, const script_options& options = {}) : script{what, options, what.program} {}

  host_list discover(deadline until, const std::stop_token& cancel = {}) const {
    const auto result = run(std::min(until, deadline{options_.timeout}), cancel);
    if (!result.status.success()) {
      constexpr std::size_t shown = 1000;
      auto complaint = detail::trim(result.errors);
      complaint.remove_prefix(complaint.size() - std::min(complaint.size(), shown));
      detail::fail(errc::bad_input, "{} {}{}{}", name_, result.status.describe(), complaint.empty() ? "" : ": ",
                   complaint);
    }
    return detail::parse_host_lines(result.output, "output of " + name_, options_.default_slots,
                                    detail::repeated_host::is_dropped);
  }

 private:
  script(command what, const script_options& options, const std::string& name)
      : command_{std::move(what)}, options_{options}, name_{fmt::format("discovery script '{}'", name)} {
    if (detail::trim(name).empty()) detail::fail(errc::invalid_argument, "the discovery script is empty");
    detail::checked_default_slots(options.default_slots);
  }

  static command command_for(const std::string& text) {
    std::error_code not_a_path;
    if (std::filesystem::is_regular_file(text, not_a_path)) return {.program = std::filesystem::absolute(text)};
    return {.program = "/bin/sh", .arguments = {"-c", "--", text}};
  }

  command_result run(deadline until, const std::stop_token& cancel) const {
    try {
      return detail::run_command(command_, until, detail::most_host_text_bytes, cancel);
    } catch (const error& failure) {
      detail::fail(failure.code(), "{}: {}", name_, failure.what());
    }
  }

  command command_;
  script_options options_;
  std::string name_;
};

}  // namespace gangway::discovery
