#pragma once

#include <gangway/core/detail/json/writer.hpp>

namespace gangway::detail {

/// With the replacement character for each byte that is no part of a UTF-8 one.
inline std::string as_utf8(std::string_view text) {
  if (text.empty() || simdjson::validate_utf8(text.data(), text.size())) return std::string{text};
  std::string valid;
  while (!text.empty()) {
    const auto letter = text.substr(0, std::max(1, std::countl_one(static_cast<unsigned char>(text.front()))));
    const bool is_whole = simdjson::validate_utf8(letter.data(), letter.size());
    valid += is_whole ? letter : "\xEF\xBF\xBD";
    text.remove_prefix(is_whole ? letter.size() : 1);
  }
  return valid;
}

GANGWAY_INLINE std::string json_string(std::string_view text) {
  return fmt::format("\"{}\"", std::string{simdjson::internal::escape_json_string{as_utf8(text)}});
}

}  // namespace gangway::detail
