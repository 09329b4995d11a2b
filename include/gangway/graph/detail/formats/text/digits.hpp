#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

// The portable kernel for parsing decimal text. It works on eight bytes at a time in an ordinary register (SWAR).
namespace gangway::detail {

inline constexpr std::size_t window_bytes = 64;

/// Bit masks over a 64-byte window of text. The lowest bit stands for the first byte.
struct byte_masks {
  std::uint64_t digits = 0;
  std::uint64_t line_ends = 0;
  std::uint64_t delimiters = 0;
};

/// The numbers of one column, given by their stops: the offset in `text` of the byte after each number.
struct column_numbers {
  const char* text;
  const std::uint16_t* stops;  ///< The stops of all columns, interleaved, and then a few rows of zeros.
  std::size_t count;
  std::int64_t limit;
};

/// The scalar kernel. Its comments are also the contract of the SIMD kernels.
struct scalar_digits {
  static byte_masks classify(const char* window, char delimiter) {
    byte_masks found;
    for (std::size_t at = 0; at < window_bytes; at += 8) {
      const auto word = word_at(window + at);
      const auto equal_to = [&](char byte) { return at_most(0, word ^ each_byte * static_cast<unsigned char>(byte)); };
      // The product gathers the top bit of each byte in the top byte.
      const auto bits = [&](std::uint64_t tops) { return (tops * 0x0002040810204081 >> 56) << at; };
      found.digits |= bits(digits_in(word));
      found.line_ends |= bits(equal_to('\n') | equal_to('\r'));
      found.delimiters |= bits(equal_to(delimiter));
    }
    return found;
  }

  /// The position of the lowest set bit, or anything if there is none. The top bit keeps g++ from adding a branch.
  static std::size_t lowest_bit(std::uint64_t bits) { return std::countr_zero(bits | std::uint64_t{1} << 63); }

  /// Converts the numbers, and returns the row at which it stopped: the end, a value at or above the limit, or a number
  /// of over 15 digits. With one word, none may have over 8. It may write 3 values past that row.
  template <int Words, std::size_t Columns, class T>
  static std::size_t convert(column_numbers run, T* values) {
    for (std::size_t row = 0; row < run.count; ++row) {
      const char* stop = run.text + run.stops[row * Columns];
      auto [value, full] = number_before(stop);
      if (Words == 2 && full) {
        const auto high = number_before(stop - 8);
        value += high.value * 100'000'000;
        full = high.full;
      }
      if ((Words == 2 && full) || value >= run.limit) return row;
      values[row] = static_cast<T>(value);
    }
    return run.count;
  }

  /// The value of a cell of nothing but 1 to 19 digits. The 8 bytes before it must be readable, and not end in a digit.
  static std::optional<std::uint64_t> value_of(std::string_view cell) {
    if (cell.empty() || cell.size() > 19) return std::nullopt;
    std::uint64_t value = 0;
    std::uint64_t scale = 1;
    for (auto left = std::ssize(cell); left > 0; left -= 8, scale *= 100'000'000) {
      const char* const stop = cell.data() + left;
      if (std::countl_zero(digits_in(word_at(stop - 8)) ^ top_bits) / 8 != std::min<std::ptrdiff_t>(left, 8))
        return std::nullopt;
      value += scale * static_cast<std::uint64_t>(number_before(stop).value);
    }
    return value;
  }

 private:
  static constexpr std::uint64_t each_byte = 0x0101010101010101;
  static constexpr std::uint64_t top_bits = each_byte * 0x80;

  struct last_digits {
    std::int64_t value;
    bool full;  ///< All eight bytes were digits.
  };

  static std::uint64_t word_at(const char* at) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  }

  /// The top bit of each byte that is at most `limit`.
  static std::uint64_t at_most(std::uint64_t limit, std::uint64_t word) {
    return ~(((word & ~top_bits) + each_byte * (0x7F - limit)) | word) & top_bits;
  }

  static std::uint64_t digits_in(std::uint64_t word) { return at_most(9, word ^ each_byte * '0'); }

  static last_digits number_before(const char* stop) {
    const auto word = word_at(stop - 8);
    const int digit_bits = std::countl_zero(digits_in(word) ^ top_bits);
    if (digit_bits == 0) return {0, false};
    auto sums = word & (each_byte * 0x0F << (64 - digit_bits));
    // Each step combines neighbours: digits into pairs, pairs into groups of four, and those into the value.
    sums = (sums * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    sums = (sums * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return {static_cast<std::int64_t>(sums * (1 + (std::uint64_t{10'000} << 32)) >> 32), digit_bits == 64};
  }
};

}  // namespace gangway::detail
