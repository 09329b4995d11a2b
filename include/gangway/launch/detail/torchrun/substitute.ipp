#pragma once

#include <cctype>

#include <gangway/launch/detail/torchrun/substitute.hpp>

namespace gangway::detail {

/// The length of the `{name}` or `name` that `text` starts with, or 0.
inline std::size_t placeholder_length(std::string_view text, std::string_view name) {
  if (text.starts_with('{' + std::string{name} + '}')) return name.size() + 2;
  if (!text.starts_with(name)) return 0;
  const auto next = static_cast<unsigned char>(text.size() > name.size() ? text[name.size()] : ' ');
  return std::isalnum(next) != 0 || next == '_' ? 0 : name.size();
}

GANGWAY_INLINE std::string substitute(std::string_view text, std::string_view name, std::string_view value) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("$$")) {
      result += placeholder_length(text.substr(2), name) > 0 ? "$" : "$$";
      text.remove_prefix(2);
      continue;
    }
    const std::size_t length = text.front() == '$' ? placeholder_length(text.substr(1), name) : 0;
    result += length > 0 ? value : text.substr(0, 1);
    text.remove_prefix(1 + length);
  }
  return result;
}

}  // namespace gangway::detail
