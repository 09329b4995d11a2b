#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/text/metis_lines.hpp>

namespace gangway::detail {

GANGWAY_INLINE metis_lines::metis_lines(const input_file& file) : file_{file} {
  refill();
  block_ = without_byte_order_mark(block_, file.name());
}

GANGWAY_INLINE bool metis_lines::next_line() {
  do {
    if (line_ > 0 && !skip_line()) return false;
    ++line_;
    skip_blanks();
  } while (is_comment(peek()));
  return true;
}

GANGWAY_INLINE bool metis_lines::has_number() {
  skip_blanks();
  return !is_line_end(peek()) && !is_comment(peek());
}

GANGWAY_INLINE std::int64_t metis_lines::take(std::string_view meaning, std::int64_t min_value,
                                              std::int64_t max_value) {
  if (!has_number()) reject(fmt::format("the line ends before {}", meaning));
  std::array<char, 64> buffer;
  std::size_t length = 0;
  for (int next = peek(); !is_blank(next) && !is_line_end(next) && length < buffer.size(); next = advance()) {
    buffer[length++] = static_cast<char>(next);
  }
  const std::string_view word{buffer.data(), length};
  const auto value = parse_integer<std::int64_t>(word);
  if (value && *value >= min_value && *value <= max_value && length < buffer.size()) return *value;
  reject(fmt::format("{} should be a whole number from {} to {}, but is {}", meaning, min_value, max_value,
                     excerpt(word)));
}

GANGWAY_INLINE void metis_lines::reject(std::string_view reason, std::uint64_t line) const {
  fail(errc::bad_input, "{}:{}: {}", file_.name(), line, reason);
}

GANGWAY_INLINE void metis_lines::refill() {
  block_ = file_.read(offset_, buffer_);
  offset_ += block_.size();
}

GANGWAY_INLINE bool metis_lines::skip_line() {
  while (!is_line_end(peek())) advance();
  const int end = peek();
  if (end == end_of_file) return false;
  if (advance() == '\n' && end == '\r') advance();
  return true;
}

}  // namespace gangway::detail
