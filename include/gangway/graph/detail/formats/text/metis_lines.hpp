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

/// The lines of a METIS graph, a number at a time. A blank line is a vertex there, and a line may be of any length.
class metis_lines {
 public:
  /// `file` must outlive it.
  explicit metis_lines(const input_file& file);

  /// Moves to the next line that is not a comment. What follows the last line end is one more, even if that is nothing.
  bool next_line();

  bool has_number();

  /// `meaning` is such as "the edge's weight".
  std::int64_t take(std::string_view meaning, std::int64_t least, std::int64_t most);

  std::uint64_t line() const { return line_; }

  [[noreturn]] void reject(std::string_view reason) const { reject(reason, line_); }
  [[noreturn]] void reject(std::string_view reason, std::uint64_t line) const;

 private:
  static constexpr int end_of_file = -1;

  static bool is_blank(int byte) { return byte == ' ' || byte == '\t'; }
  static bool is_line_end(int byte) { return byte == '\n' || byte == '\r' || byte == end_of_file; }
  static bool is_comment(int byte) { return byte == '%' || byte == '#'; }

  int peek() const { return block_.empty() ? end_of_file : static_cast<unsigned char>(block_.front()); }

  int advance();

  void refill();

  void skip_blanks();

  bool pass_line_end();

  const input_file& file_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::string_view block_;  ///< What is left of the buffer.
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/metis_lines.ipp>
#endif
