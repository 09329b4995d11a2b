#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// The lines of a METIS graph, a number at a time. A blank line is a vertex there, and a line may be of any length.
class metis_lines {
 public:
  /// `file` must outlive it.
  explicit metis_lines(const input_file& file) : file_{file} {
    refill();
    block_ = without_byte_order_mark(block_, file.name());
  }

  /// Moves to the next line that is not a comment. What follows the last line end is one more, even if that is nothing.
  bool next_line() {
    do {
      if (line_ > 0 && !pass_line_end()) return false;
      ++line_;
      skip_blanks();
    } while (is_comment(peek()));
    return true;
  }

  bool has_number() {
    skip_blanks();
    return !is_line_end(peek()) && !is_comment(peek());
  }

  /// `meaning` is such as "the edge's weight".
  std::int64_t take(std::string_view meaning, std::int64_t least, std::int64_t most) {
    if (!has_number()) reject(fmt::format("the line ends before {}", meaning));
    std::array<char, 64> room;
    std::size_t length = 0;
    for (int next = peek(); !is_blank(next) && !is_line_end(next) && length < room.size(); next = advance()) {
      room[length++] = static_cast<char>(next);
    }
    const std::string_view word{room.data(), length};
    const auto value = parse_integer<std::int64_t>(word);
    if (value && *value >= least && *value <= most && length < room.size()) return *value;
    reject(fmt::format("{} should be a whole number from {} to {}, but is {}", meaning, least, most, excerpt(word)));
  }

  std::uint64_t line() const { return line_; }

  [[noreturn]] void reject(std::string_view reason) const { reject(reason, line_); }
  [[noreturn]] void reject(std::string_view reason, std::uint64_t line) const {
    fail(errc::bad_input, "{}:{}: {}", file_.name(), line, reason);
  }

 private:
  static constexpr int end_of_file = -1;

  static bool is_blank(int byte) { return byte == ' ' || byte == '\t'; }
  static bool is_line_end(int byte) { return byte == '\n' || byte == '\r' || byte == end_of_file; }
  static bool is_comment(int byte) { return byte == '%' || byte == '#'; }

  int peek() const { return block_.empty() ? end_of_file : static_cast<unsigned char>(block_.front()); }

  int advance() {
    block_.remove_prefix(1);
    if (block_.empty()) refill();
    return peek();
  }

  void refill() {
    block_ = file_.read(offset_, buffer_);
    offset_ += block_.size();
  }

  void skip_blanks() {
    while (is_blank(peek())) advance();
  }

  bool pass_line_end() {
    while (!is_line_end(peek())) advance();
    const int end = peek();
    if (end == end_of_file) return false;
    if (advance() == '\n' && end == '\r') advance();
    return true;
  }

  const input_file& file_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::string_view block_;  ///< What is left of the buffer.
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace gangway::detail
