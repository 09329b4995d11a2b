#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// CRLF is read as a line end followed by a blank line, which is skipped. So a file may be split between CR and LF.
inline constexpr std::string_view line_ends = "\r\n";

/// Removes the first line from `block`, and returns it.
inline std::string_view take_line(std::string_view& block) {
  const std::string_view line{block.begin(),
                              std::ranges::find_if(block, [](char each) { return each == '\n' || each == '\r'; })};
  block.remove_prefix(line.size() + 1);
  return line;
}

/// Reads the lines that start within a byte range of a file, in blocks that fit the cache. Readers of adjacent
/// ranges see each line exactly once between them, without communicating.
class line_blocks {
 public:
  /// Also the maximum length of a line.
  static constexpr std::size_t block_bytes = std::size_t{1} << 16;
  /// This many bytes before and after a block are readable, so a parser needs no bounds checks at either end.
  static constexpr std::size_t margin_bytes = 64;

  /// Reads the split `part` of the bytes from `origin` to the end of the file. A line must start at `origin`.
  line_blocks(const input_file& file, std::uint64_t origin, even_split part = {});

  /// The next block of whole lines, each with a line end, or an empty view at the end. Valid until the next call.
  std::string_view next();

  /// The file offset of `text`, which is a part of the current block.
  std::uint64_t offset_of(std::string_view text) const;

 private:
  std::span<char> block_buffer() { return std::span{buffer_}.subspan(margin_bytes, block_bytes); }

  std::uint64_t line_start_from(std::uint64_t origin, std::uint64_t distance);

  [[noreturn]] void fail_long_line(std::uint64_t offset) const;

  alignas(64) std::array<char, margin_bytes + block_bytes + 1 + margin_bytes> buffer_;
  const input_file& file_;
  std::uint64_t offset_ = 0;  ///< The file offset of the current block.
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/line_blocks.ipp>
#endif
