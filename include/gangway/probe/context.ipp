#pragma once

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/probe/context.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::map<std::string, std::string> current_environment() {
  std::map<std::string, std::string> all;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    if (const auto at = text.find('='); at != std::string_view::npos) {
      all.emplace(text.substr(0, at), text.substr(at + 1));
    }
  }
  return all;
}

GANGWAY_INLINE command_result run_to_completion(command what, deadline until) {
  return run_command(std::move(what), until);
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::optional<std::string> probe_context::variable(const std::string& name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace gangway
