#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// A tokenizer for METIS graphs. Unlike in other text files, a blank line is significant and a line has no length
/// limit.
class metis_lines {
 public:
  /// `file` must outlive it.
  explicit metis_lines(const input_file& file);

  /// Moves to the next line that is not a comment. The text after the last line end counts as a line, even if empty.
  bool next_line();

  bool has_number();

  /// Reads the next number of the line. `meaning` names it in messages, for example "the edge's weight".
  std::int64_t take(std::string_view meaning, std::int64_t min_value, std::int64_t max_value);

  std::uint64_t line() const { return line_; }

  [[noreturn]] void reject(std::string_view reason) const { reject(reason, line_); }
  [[noreturn]] void reject(std::string_view reason, std::uint64_t line) const;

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

  void refill();

  void skip_blanks() {
    while (is_blank(peek())) advance();
  }

  bool skip_line();

  const input_file& file_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::string_view block_;  ///< The unread part of the buffer.
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/metis_lines.ipp>
#endif
