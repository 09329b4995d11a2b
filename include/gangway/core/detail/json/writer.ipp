#pragma once

#include <algorithm>
#include <bit>

#include <gangway/core/detail/json/writer.hpp>

namespace gangway::detail {

/// The length of the UTF-8 sequence that `text` starts with, or 0 if it is invalid.
inline std::size_t utf8_sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  unsigned code_point = lead & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code_point = (code_point << 6) | (next & 0x3FU);
  }
  const std::size_t shortest = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  const bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  return length == shortest && !is_surrogate && code_point <= 0x10FFFF ? length : 0;
}

GANGWAY_INLINE std::string json_string(std::string_view text) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view escapes = "\"\\bfnrt";
  std::string json = "\"";
  while (!text.empty()) {
    const std::size_t length = utf8_sequence_length(text);
    if (length == 0) {
      json += "\xEF\xBF\xBD";
    } else if (const auto index = special.find(text.front()); index != std::string_view::npos) {
      json += {'\\', escapes[index]};
    } else if (const unsigned first = static_cast<unsigned char>(text.front()); first < ' ') {
      json += fmt::format("\\u{:04x}", first);
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  json += '"';
  return json;
}

GANGWAY_INLINE json_object& json_object::add_json(std::string_view key, std::string_view value) {
  json.pop_back();
  json += fmt::format("{}{}:{}}}", json.size() > 1 ? "," : "", json_string(key), value);
  return *this;
}

}  // namespace gangway::detail
