#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// The next byte that is `delimiter`, or `#` or below, as blanks and line ends are. It reads 8 bytes at a time, since
/// the end of a loop over single bytes is mispredicted in every cell.
inline const char* next_delimiter_or_low_byte(const char* at, char delimiter) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  // A borrow can set a false bit, but only above a true one.
  const auto below = [](std::uint64_t word, std::uint64_t limit) { return (word - each_byte * limit) & ~word; };
  for (;; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t found =
        (below(word, '#' + 1) | below(word ^ each_byte * static_cast<unsigned char>(delimiter), 1)) & each_byte * 0x80;
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

/// The content of a cell that starts and ends with a quote. Two quotes inside it stand for one.
std::string without_quotes(std::string_view cell);

/// What separates the cells of `line`: a tab, `;`, `|`, a comma, or else a space, which stands for any run of blanks.
char delimiter_of(std::string_view line);

/// Splits text into the records of RFC 4180, whose quoted cells may hold delimiters and line ends. It also knows two
/// habits of edge lists: a `# comment` after numbers, and the Python dictionary with which NetworkX ends a row.
class record_reader {
 public:
  static constexpr std::size_t max_record_bytes = 4 << 20;

  /// `file` must outlive it, and a line must start at `offset`.
  record_reader(const input_file& file, std::uint64_t offset, char delimiter);

  /// Some unread whole lines, the first of which is not blank, or nothing at the end of the file. The caller may remove
  /// lines from the front. The bytes around them are as `fast_rows` needs.
  std::string_view& lines() {
    while (!lines_.empty() && (lines_.front() == '\n' || lines_.front() == '\r')) lines_.remove_prefix(1);
    return lines_.empty() ? next_block() : lines_;
  }

  /// The offset in the file of `lines()`.
  std::uint64_t offset() const { return block_offset_ + (lines_.data() - &buffer_[margin_bytes]); }

  std::string_view first_line() const { return lines_.substr(0, lines_.find_first_of("\r\n")); }
  void skip_line() { lines_.remove_prefix(first_line().size()); }

  /// Removes a record from `lines()`, and returns its cells without quotes or outer blanks. Valid until the next call.
  std::span<const std::string_view> take_record();

 private:
  static constexpr std::size_t margin_bytes = 64;
  static constexpr std::size_t block_bytes = 128 << 10;

  std::string_view& next_block();
  void load(std::uint64_t offset, std::size_t bytes);

  /// Both return null if a quoted cell runs past the block.
  const char* split_record();
  const char* take_quoted(const char* at);

  const char* take_plain(const char* at);
  bool ends_cell(char byte) const {
    return byte == delimiter_ || byte == '\n' || byte == '\r' || (byte == '\t' && delimiter_ == ' ');
  }
  const char* skip_blanks(const char* at) const;

  const input_file& file_;
  char delimiter_;
  std::vector<char> buffer_;
  std::uint64_t block_offset_ = 0;
  std::size_t loaded_bytes_ = 0;
  bool has_last_line_ = false;
  std::string_view lines_;
  std::vector<std::string_view> cells_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/records.ipp>
#endif
