#pragma once

#include <gangway/core/detail/os/environment.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || trim(value).empty() ? std::nullopt : std::optional{std::string{trim(value)}};
}

GANGWAY_INLINE std::string required_variable(const char* name) {
  if (auto value = variable(name)) return *value;
  fail(errc::bad_input, "{} is not set", name);
}

GANGWAY_INLINE int number_variable(const char* name, int lowest, int highest) {
  const std::string text = required_variable(name);
  const auto number = parse_integer<int>(text);
  if (!number || *number < lowest || *number > highest) {
    fail(errc::bad_input, "{} is {}, but must be a number from {} to {}", name, excerpt(text), lowest, highest);
  }
  return *number;
}

}  // namespace gangway::detail
