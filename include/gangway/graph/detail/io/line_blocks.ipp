#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/line_blocks.hpp>

namespace gangway::detail {

GANGWAY_INLINE line_blocks::line_blocks(const input_file& file, std::uint64_t origin, even_split part) : file_{file} {
  std::fill_n(buffer_.begin(), margin_bytes, '\0');
  const auto length = file.size() - origin;
  next_ = line_start_from(origin, part.begin_in(length));
  end_ = line_start_from(origin, part.end_in(length));
}

GANGWAY_INLINE std::string_view line_blocks::next() {
  if (next_ >= end_) return {};
  offset_ = next_;
  const auto bytes = file_.read(offset_, block_buffer().first(std::min<std::uint64_t>(block_bytes, end_ - offset_)));
  std::fill_n(block_buffer().data() + bytes.size(), 1 + margin_bytes, '\n');
  if (offset_ + bytes.size() == end_) {
    next_ = end_;
    return {bytes.data(), bytes.size() + 1};
  }
  const auto block = bytes.substr(0, bytes.find_last_of(line_ends) + 1);
  if (block.empty()) fail_long_line(offset_);
  next_ += block.size();
  return block;
}

GANGWAY_INLINE std::uint64_t line_blocks::offset_of(std::string_view text) const {
  return offset_ + (text.data() - buffer_.data()) - margin_bytes;
}

GANGWAY_INLINE std::uint64_t line_blocks::line_start_from(std::uint64_t origin, std::uint64_t distance) {
  if (distance == 0 || origin + distance == file_.size()) return origin + distance;
  const auto before = origin + distance - 1;
  // Nearly every line is short, so try a small read first.
  for (const std::size_t length : {std::size_t{256}, block_bytes}) {
    const auto found = file_.read(before, block_buffer().first(length)).find_first_of(line_ends);
    if (found != std::string_view::npos) return before + found + 1;
  }
  if (before + block_bytes < file_.size()) fail_long_line(before);
  return file_.size();
}

GANGWAY_INLINE void line_blocks::fail_long_line(std::uint64_t offset) const {
  fail(errc::bad_input, "{}: the line is over the limit of {} bytes", file_.location_of(offset), block_bytes);
}

}  // namespace gangway::detail
