#pragma once

#include <gangway/elastic/state_codec.hpp>

namespace gangway {

GANGWAY_INLINE std::span<std::byte> state_writer::bytes(std::size_t count) {
  if (used_ + count > buffer_.size()) buffer_.resize(used_ + count);
  used_ += count;
  return std::span{buffer_}.subspan(used_ - count, count);
}

GANGWAY_INLINE void state_writer::copy(const void* from, std::size_t count) {
  constexpr std::size_t piece = std::size_t{1} << 20;
  std::byte* const to = bytes(count).data();
  for (std::size_t at = 0; at < count; at += piece) {
    std::memcpy(to + at, static_cast<const std::byte*>(from) + at, std::min(piece, count - at));
  }
}

GANGWAY_INLINE state_reader::state_reader(std::span<const std::byte> saved, std::uint32_t version)
    : rest_{saved}, version_{version} {}

GANGWAY_INLINE std::span<const std::byte> state_reader::bytes(std::size_t count) {
  expect(count, 1);
  return std::exchange(rest_, rest_.subspan(count)).first(count);
}

GANGWAY_INLINE void state_reader::expect(std::uint64_t count, std::size_t bytes_each) const {
  if (count > rest_.size() / bytes_each) detail::fail(errc::bad_input, "more is loaded than was saved");
}

GANGWAY_INLINE void state_reader::copy(void* to, std::size_t count) {
  if (count > 0) std::memcpy(to, bytes(count).data(), count);
}

}  // namespace gangway
