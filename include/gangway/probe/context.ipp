#pragma once

#include <gangway/probe/context.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::map<std::string, std::string> own_variables() {
  std::map<std::string, std::string> all;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    if (const auto at = text.find('='); at != std::string_view::npos) {
      all.emplace(text.substr(0, at), text.substr(at + 1));
    }
  }
  return all;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::optional<std::string> probe_context::variable(const std::string& name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace gangway
