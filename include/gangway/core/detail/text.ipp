#pragma once

#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

GANGWAY_INLINE std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

GANGWAY_INLINE std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    at += words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  }
  return words;
}

GANGWAY_INLINE std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || stop != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

GANGWAY_INLINE std::string excerpt(std::string_view text) {
  constexpr std::size_t max_bytes = 60;
  return fmt::format("{:?}{}", text.substr(0, max_bytes), text.size() > max_bytes ? "..." : "");
}

GANGWAY_INLINE std::string_view without_byte_order_mark(std::string_view text, std::string_view source) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail(errc::bad_input, "{}:1: the text is UTF-16; save it as UTF-8", source);
  }
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

GANGWAY_INLINE std::vector<text_line> lines_of(std::string_view text, std::string_view source) {
  std::vector<text_line> lines;
  for_each_text_line(text, source, [&](const text_line& line) { lines.push_back(line); });
  return lines;
}

}  // namespace gangway::detail
