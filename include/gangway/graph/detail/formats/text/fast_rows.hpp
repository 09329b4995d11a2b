#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <gangway/graph/detail/formats/text/digits.hpp>
#include <gangway/graph/detail/formats/text/digits_avx2.hpp>
#include <gangway/graph/detail/formats/text/digits_neon.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway::detail {

/// The fast path through text: rows as programs write them. Those are numbers of up to 15 digits that are in range,
/// with one delimiter between them and any line ends after them. It first finds where the numbers of a batch stop, from
/// masks of bits alone, and then converts each column, so no step waits for the number before.
template <std::size_t Columns>
struct plain_rows {
  static_assert(Columns == 1 || Columns == 2);

  static constexpr std::size_t batch_bytes = 4096;
  /// The most values that `take` writes to a column, spare ones included.
  static constexpr std::size_t most_written = batch_bytes / 2 / Columns + 8;

  std::array<std::int64_t, Columns> limits;
  char delimiter;
  simd kernel;
  /// Shrinks where plain rows are few in a row, so that little is scanned in vain.
  std::size_t next_batch_bytes = batch_bytes;

  /// Removes a batch of such rows from the front of `lines`, and gives their number, which is 0 only if the first row
  /// is another kind or far off. A line end or a zero precedes `lines`, and a window's bytes can be read on each side.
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
    std::fill_n(stops.data() + rows * Columns, 4 * Columns, 0);
    for (std::size_t c = 0; c < Columns; ++c) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the stops bound it
      const number_run run{text.data(), stops.data() + c, rows, limits[c]};
      const std::size_t short_ones = Kernel::template convert<1, Columns>(run, 0, columns[c]);
      rows = Kernel::template convert<2, Columns>(run, short_ones, columns[c]);
    }
    if (rows > 0) text.remove_prefix(stops[rows * Columns - 1] + 1);
    return rows;
  }

  /// Notes the byte after each number, up to the first byte that has no place in a plain row, and gives their count.
  template <class Kernel>
  [[gnu::always_inline]] std::size_t find_stops(std::string_view text, std::uint16_t* stops) const {
    std::size_t count = 0;
    byte_kinds before;
    std::uint64_t second_before = 0;
    for (std::size_t at = 0; at < text.size(); at += window_bytes) {
      const byte_kinds now = Kernel::classify(text.data() + at, delimiter);
      const auto found = ~now.digits & following(now.digits, before.digits);
      auto wrong = ~(now.digits | now.line_ends);
      if constexpr (Columns == 2) {
        // While delimiters and line ends take turns, their difference has the bits from each delimiter up to the end
        // of its line, and so changes exactly where a number stops.
        const auto second = (found & now.line_ends) - now.delimiters - (second_before >> 63);
        wrong &= ~now.delimiters;
        wrong |= (second ^ following(second, second_before) ^ found) | ((second & found) ^ now.delimiters);
        wrong |= following(now.delimiters, before.delimiters) & ~now.digits;
        second_before = second;
      }
      if (text.size() - at < window_bytes) wrong |= ~std::uint64_t{0} << (text.size() - at);
      if (wrong != 0) return count + note(found & (wrong - 1) & ~wrong, at, stops + count);
      count += note(found, at, stops + count);
      before = now;
    }
    return count;
  }

  /// The bytes that follow those of `bits`, given the same for the window before.
  static std::uint64_t following(std::uint64_t bits, std::uint64_t before) { return bits << 1 | before >> 63; }

  /// Writes in groups, spare ones too, since a branch for each would be mispredicted in most windows.
  [[gnu::always_inline]] static std::size_t note(std::uint64_t bits, std::size_t at, std::uint16_t* stops) {
    constexpr auto never_zero = std::uint64_t{1} << 63;  // Or g++ would test for that, with a branch.
    const std::size_t count = std::popcount(bits);
    do {
#pragma GCC unroll 10
      for (int i = 0; i < 10; ++i, bits &= bits - 1) {
        *stops++ = static_cast<std::uint16_t>(at + std::countr_zero(bits | never_zero));
      }
    } while (bits != 0);
    return count;
  }
};

}  // namespace gangway::detail
