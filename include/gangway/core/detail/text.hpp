#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>

// Helpers for parsing hand-written text, which may have a byte-order mark, any line ending, blank lines and comments.
namespace gangway::detail {

inline constexpr std::string_view whitespace = " \t\r\n\v\f";

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

/// Splits at any of the `separators`, and drops empty parts.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators = whitespace);

/// Returns nothing unless the whole text is a decimal integer that fits in `T`.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text) {
  T value{};
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The same for a finite number that may have a fraction or an exponent.
std::optional<double> parse_number(std::string_view text);

/// Untrusted text for an error message: quoted, truncated, and with control and invisible characters escaped.
std::string excerpt(std::string_view text);

/// Drops UTF-8's byte-order mark, and refuses UTF-16's. `source` names the text in the error.
std::string_view without_byte_order_mark(std::string_view text, std::string_view source);

/// A line without its `#` comment and surrounding whitespace.
inline std::string_view content_of(std::string_view line) { return trim(line.substr(0, line.find('#'))); }

struct text_line {
  std::size_t number;     ///< From 1, as an editor counts.
  std::string_view text;  ///< Its `content_of`, never empty.
};

/// Calls `take` with each line that is not blank or a comment. The lines point into `text`.
template <class Take>
void for_each_text_line(std::string_view text, std::string_view source, Take take) {
  text = without_byte_order_mark(text, source);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find_first_of("\r\n"));
    if (const auto content = content_of(line); !content.empty()) take(text_line{number, content});
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
}

std::vector<text_line> lines_of(std::string_view text, std::string_view source);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/text.ipp>
#endif
