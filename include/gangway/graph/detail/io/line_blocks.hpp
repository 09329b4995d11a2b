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

/// CRLF counts as a line end and a blank line, which is skipped like any other. So a file may be cut between the two.
inline constexpr std::string_view line_ends = "\r\n";

/// Removes the first line from `block`, and returns it.
std::string_view take_line(std::string_view& block);

/// Streams the lines that start within some bytes of a file, in blocks that fit the cache. Readers of adjoining
/// ranges get each line exactly once between them, and need not talk to each other.
class line_blocks {
 public:
  /// Also the longest line.
  static constexpr std::size_t block_bytes = std::size_t{1} << 16;
  /// So many bytes before and after a block may be read, which spares a parser the tests for both ends.
  static constexpr std::size_t margin_bytes = 64;

  /// A line starts at `origin`, and the lines wanted are those of one piece of what follows.
  line_blocks(const input_file& file, std::uint64_t origin, piece part = {});

  /// Whole lines, the last with a line end too; nothing when all are read. Valid until the next call.
  std::string_view next();

  /// Where in the file a part of the current block begins.
  std::uint64_t offset_of(std::string_view text) const;

 private:
  std::span<char> room() { return std::span{buffer_}.subspan(margin_bytes, block_bytes); }

  std::uint64_t line_start_from(std::uint64_t origin, std::uint64_t distance);

  [[noreturn]] void fail_long_line(std::uint64_t offset) const;

  alignas(64) std::array<char, margin_bytes + block_bytes + 1 + margin_bytes> buffer_;
  const input_file& file_;
  std::uint64_t offset_ = 0;  ///< Of the current block.
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/line_blocks.ipp>
#endif
