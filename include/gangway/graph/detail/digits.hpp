#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Decimal text, eight bytes at a time in an ordinary register, and so the same on every processor.
namespace gangway::detail {

inline constexpr std::uint64_t each_byte = 0x0101010101010101;

inline std::uint64_t eight_bytes_at(const char* at) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

/// Yields the bytes that are no digits, in order. It looks at 64 at once, so finding where one number ends does not
/// wait for the number before, and the processor works on several at a time. Reads up to 63 bytes past the last
/// yielded.
class non_digits {
 public:
  explicit non_digits(const char* from) : window_{from}, found_{scan(from)} {}

  const char* next() {
    while (found_ == 0) found_ = scan(window_ += 64);
    const char* first = window_ + std::countr_zero(found_);
    found_ &= found_ - 1;
    return first;
  }

 private:
  static std::uint64_t scan(const char* window) {
    std::uint64_t found = 0;
#pragma GCC unroll 8
    for (int at = 0; at < 64; at += 8) {
      const auto values = eight_bytes_at(window + at) ^ (each_byte * '0');
      const auto over_nine = (((values & each_byte * 0x7F) + each_byte * (0x80 - 10)) | values) & each_byte * 0x80;
      // The product gathers the top bit of each byte in the top byte.
      found |= (over_nine * 0x0002040810204081 >> 56) << at;
    }
    return found;
  }

  const char* window_;
  std::uint64_t found_;  ///< A bit for each byte of the window that is yet to be yielded.
};

/// The value of the 1 to 8 digits before `stop`. Reads 8 bytes in any case.
inline std::uint64_t short_number_before(const char* stop, std::size_t digits) {
  auto sums = eight_bytes_at(stop - 8) & (each_byte * 0x0F << (64 - 8 * digits));
  // Each step joins neighbours: digits to pairs, pairs to fours, fours to the whole.
  sums = (sums * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
  sums = (sums * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
  return sums * (1 + (std::uint64_t{10'000} << 32)) >> 32;
}

inline constexpr std::size_t most_digits = 16;

/// The value of the 1 to `most_digits` digits before `stop`.
inline std::uint64_t number_before(const char* stop, std::size_t digits) {
  if (digits <= 8) [[likely]] {
    return short_number_before(stop, digits);
  }
  return short_number_before(stop - 8, digits - 8) * 100'000'000 + short_number_before(stop, 8);
}

}  // namespace gangway::detail
