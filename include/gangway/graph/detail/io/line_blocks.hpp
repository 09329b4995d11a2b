#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// CRLF counts as a line end and a blank line, which is skipped like any other. So a file may be cut between the two.
inline constexpr std::string_view line_ends = "\r\n";

/// Removes the first line from `block`, and returns it.
inline std::string_view take_line(std::string_view& block) {
  const auto line = block.substr(0, block.find_first_of(line_ends));
  block.remove_prefix(line.size() + 1);
  return line;
}

/// Streams the lines that start within some bytes of a file, in blocks that fit the cache. Readers of adjoining
/// ranges get each line exactly once between them, and need not talk to each other.
class line_blocks {
 public:
  /// Also the longest line.
  static constexpr std::size_t block_bytes = std::size_t{1} << 16;
  /// So many bytes before and after a block may be read, which spares a parser the tests for both ends.
  static constexpr std::size_t margin_bytes = 64;

  /// A line starts at `origin`, and the lines wanted are those of one piece of what follows.
  line_blocks(const input_file& file, std::uint64_t origin, piece part = {}) : file_{file} {
    std::fill_n(buffer_.begin(), margin_bytes, '\0');
    const auto length = file.size() - origin;
    next_ = line_start_from(origin, part.begin_in(length));
    end_ = line_start_from(origin, part.end_in(length));
  }

  /// Whole lines, the last with a line end too; nothing when all are read. Valid until the next call.
  std::string_view next() {
    if (next_ >= end_) return {};
    offset_ = next_;
    const auto bytes = file_.read(offset_, room().first(std::min<std::uint64_t>(block_bytes, end_ - offset_)));
    std::fill_n(room().data() + bytes.size(), 1 + margin_bytes, '\n');
    if (offset_ + bytes.size() == end_) {
      next_ = end_;
      return {bytes.data(), bytes.size() + 1};
    }
    const auto block = bytes.substr(0, bytes.find_last_of(line_ends) + 1);
    if (block.empty()) fail_long_line(offset_);
    next_ += block.size();
    return block;
  }

  /// Where in the file a part of the current block begins.
  std::uint64_t offset_of(std::string_view text) const {
    return offset_ + (text.data() - buffer_.data()) - margin_bytes;
  }

 private:
  std::span<char> room() { return std::span{buffer_}.subspan(margin_bytes, block_bytes); }

  std::uint64_t line_start_from(std::uint64_t origin, std::uint64_t distance) {
    if (distance == 0 || origin + distance == file_.size()) return origin + distance;
    const auto before = origin + distance - 1;
    // Nearly every line is short, so a little is read first.
    for (const std::size_t length : {std::size_t{256}, block_bytes}) {
      const auto found = file_.read(before, room().first(length)).find_first_of(line_ends);
      if (found != std::string_view::npos) return before + found + 1;
    }
    if (before + block_bytes < file_.size()) fail_long_line(before);
    return file_.size();
  }

  [[noreturn]] void fail_long_line(std::uint64_t offset) const {
    fail(errc::bad_input, "{}: the line is over the limit of {} bytes", file_.place_of(offset), block_bytes);
  }

  alignas(64) std::array<char, margin_bytes + block_bytes + 1 + margin_bytes> buffer_;
  const input_file& file_;
  std::uint64_t offset_ = 0;  ///< Of the current block.
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace gangway::detail
