#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <gangway/graph/detail/formats/text/digits.hpp>
#include <gangway/graph/detail/formats/text/digits_avx2.hpp>
#include <gangway/graph/detail/formats/text/digits_neon.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway::detail {

/// The fast path of the text parser. It handles plain rows: numbers of up to 15 digits that are in range, separated by
/// one delimiter and followed by line ends. It first finds the end of every number in a batch from bit masks, and then
/// converts each column, so that no step depends on the previous number.
template <std::size_t Columns>
struct fast_rows {
  static_assert(Columns == 1 || Columns == 2);

  static constexpr std::size_t batch_bytes = 4096;
  /// The most values that `take` writes to a column, including those past the returned count.
  static constexpr std::size_t max_written = batch_bytes / 2 / Columns + 8;

  std::array<std::int64_t, Columns> limits;
  char delimiter;
  simd kernel;
  /// Shrinks when runs of plain rows are short, so that little scanning is wasted.
  std::size_t next_batch_bytes = batch_bytes;

  /// Parses a batch of plain rows, removes them from the front of `lines`, and returns their count. That is 0 only if
  /// the first row is not plain, or lies beyond the batch. A line end or a zero must precede `lines`, and
  /// `window_bytes` must be readable on each side of it.
  template <class T>
  std::size_t take(std::string_view& lines, std::array<T*, Columns> columns) {
    auto batch = lines.substr(0, next_batch_bytes);
    const std::size_t rows = take_batch(batch, columns);
    const std::size_t taken = batch.data() - lines.data();
    lines.remove_prefix(taken);
    next_batch_bytes = std::min(batch_bytes, 2 * taken + window_bytes);
    return rows;
  }

 private:
  template <class T>
  std::size_t take_batch(std::string_view& text, std::array<T*, Columns> columns) const {
#if defined(__x86_64__)
    if (kernel != simd::scalar) return take_with_avx2(text, columns);
#elif defined(__aarch64__)
    if (kernel != simd::scalar) return take_with<neon_digits>(text, columns);
#endif
    return take_with<scalar_digits>(text, columns);
  }

#ifdef __x86_64__
  template <class T>
  [[GANGWAY_DETAIL_AVX2_TEXT, gnu::flatten]] std::size_t take_with_avx2(std::string_view& text,
                                                                        std::array<T*, Columns> columns) const {
    if constexpr (Columns == 1 && std::is_same_v<T, std::uint8_t>) {
      if (limits[0] > 0) {
        const auto largest = static_cast<std::uint8_t>(std::min<std::int64_t>(limits[0] - 1, UINT8_MAX));
        if (const std::size_t rows = avx2_digits::take_bytes(text, largest, columns[0]); rows > 0) return rows;
      }
    }
    return take_with<avx2_digits>(text, columns);
  }
#endif

  template <class Kernel, class T>
  [[gnu::always_inline]] std::size_t take_with(std::string_view& text, std::array<T*, Columns> columns) const {
    std::array<std::uint16_t, batch_bytes / 2 + window_bytes> stops;
    std::size_t rows = find_stops<Kernel>(text, stops.data()) / Columns;
    std::fill_n(stops.data() + rows * Columns, 16, 0);
    const bool has_long_numbers = has_long_gap(stops.data(), rows * Columns);
    for (std::size_t c = 0; c < Columns; ++c) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the stops bound it
      const column_numbers run{text.data(), stops.data() + c, rows, limits[c]};
      if (has_long_numbers) {
        rows = Kernel::template convert<2, Columns>(run, columns[c]);
        continue;
      }
      rows = Kernel::template convert<1, Columns>(run, columns[c]);
    }
    if (rows > 0) text.remove_prefix(stops[rows * Columns - 1] + 1);
    return rows;
  }

  /// Records the offset after each number, up to the first byte that cannot be in a plain row. Returns their count.
  template <class Kernel>
  [[gnu::always_inline]] std::size_t find_stops(std::string_view text, std::uint16_t* stops) const {
    std::size_t count = 0;
    byte_masks before;
    std::uint64_t second_before = 0;
    for (std::size_t at = 0; at < text.size(); at += window_bytes) {
      const byte_masks now = Kernel::classify(text.data() + at, delimiter);
      const auto found = ~now.digits & following(now.digits, before.digits);
      auto wrong = ~(now.digits | now.line_ends);
      if constexpr (Columns == 2) {
        // As long as delimiters and line ends alternate, subtracting the masks sets the bits from each delimiter to the
        // end of its line. That mask then changes exactly where a number ends.
        const auto second = (found & now.line_ends) - now.delimiters - (second_before >> 63);
        wrong &= ~now.delimiters;
        wrong |= (second ^ following(second, second_before) ^ found) | ((second & found) ^ now.delimiters);
        wrong |= following(now.delimiters, before.delimiters) & ~now.digits;
        second_before = second;
      }
      if (text.size() - at < window_bytes) wrong |= ~std::uint64_t{0} << (text.size() - at);
      if (wrong != 0) return count + store_stops<Kernel>(found & (wrong - 1) & ~wrong, at, stops + count);
      count += store_stops<Kernel>(found, at, stops + count);
      before = now;
    }
    return count;
  }

  /// Whether any number may have over eight digits, judging by the distance between stops. Zeros follow the last.
  [[gnu::always_inline]] static bool has_long_gap(const std::uint16_t* stops, std::size_t count) {
    using eight = std::int16_t __attribute__((vector_size(16)));
    eight long_gaps{};
    for (std::size_t at = 0; at < count; at += 8) {
      eight earlier, later;
      std::memcpy(&earlier, stops + at, sizeof earlier);
      std::memcpy(&later, stops + at + 1, sizeof later);
      long_gaps |= later - earlier > 9;
    }
    using two = std::uint64_t __attribute__((vector_size(16)));
    const auto halves = reinterpret_cast<two>(long_gaps);
    return stops[0] > 8 || (halves[0] | halves[1]) != 0;
  }

  /// Shifts a mask by one byte position, carrying in from the mask of the previous window.
  static std::uint64_t following(std::uint64_t bits, std::uint64_t before) { return bits << 1 | before >> 63; }

  /// Writes offsets ten at a time, even past the last one, since a branch for each would usually be mispredicted.
  template <class Kernel>
  [[gnu::always_inline]] static std::size_t store_stops(std::uint64_t bits, std::size_t at, std::uint16_t* stops) {
    const std::size_t count = std::popcount(bits);
    do {
#pragma GCC unroll 10
      for (int i = 0; i < 10; ++i, bits &= bits - 1)
        stops[i] = static_cast<std::uint16_t>(at + Kernel::lowest_bit(bits));
      stops += 10;
    } while (bits != 0);
    return count;
  }
};

}  // namespace gangway::detail
