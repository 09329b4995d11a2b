#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gangway::detail {

/// A view of integers packed at a fixed width of 1 to 8 bytes, as lookup messages carry them. Each is accessed as a
/// 64-bit word, so `slack` bytes must follow the last one, and `set` overwrites the numbers just after its own.
class packed_numbers {
 public:
  static constexpr std::size_t slack = sizeof(std::uint64_t);

  static std::size_t width_for(std::uint64_t largest) { return (std::bit_width(largest | 1U) + 7) / 8; }

  packed_numbers(std::byte* start, std::size_t width)
      : start_{start}, width_{width}, mask_{UINT64_MAX >> (64 - 8 * width)} {}

  std::uint64_t operator[](std::size_t i) const {
    std::uint64_t word = 0;
    std::memcpy(&word, start_ + i * width_, sizeof word);
    return word & mask_;
  }
  void set(std::size_t i, std::uint64_t number) const { std::memcpy(start_ + i * width_, &number, sizeof number); }

  packed_numbers from(std::size_t i) const { return {start_ + i * width_, width_}; }
  std::span<std::byte> bytes(std::size_t count) const { return {start_, count * width_}; }

 private:
  static_assert(std::endian::native == std::endian::little);

  std::byte* start_;
  std::size_t width_;
  std::uint64_t mask_;
};

}  // namespace gangway::detail
