#pragma once

#ifdef __x86_64__
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <immintrin.h>

#include <gangway/graph/detail/formats/text/digits.hpp>

// Every processor with AVX2 also has BMI and POPCNT.
#define GANGWAY_DETAIL_AVX2_TEXT gnu::target("avx2,bmi,popcnt")

namespace gangway::detail {

/// For each 8-bit mask, the shuffle that packs the selected bytes to the front.
inline constexpr auto compress_shuffles = [] {
  std::array<std::uint64_t, 256> shuffles{};
  for (unsigned chosen = 0; chosen < shuffles.size(); ++chosen) {
    for (int byte = 7; byte >= 0; --byte) {
      if ((chosen >> byte & 1) != 0) shuffles[chosen] = shuffles[chosen] << 8 | byte;
    }
  }
  return shuffles;
}();

/// The AVX2 kernel for parsing decimal text. `scalar_digits` documents the contract.
struct avx2_digits {
  [[GANGWAY_DETAIL_AVX2_TEXT]] static byte_masks classify(const char* window, char delimiter) {
    const __m256i low = load(window);
    const __m256i high = load(window + 32);
    return {bits(are_digits(low)) | bits(are_digits(high)) << 32,
            bits(are_line_ends(low)) | bits(are_line_ends(high)) << 32,
            bits(equal(low, delimiter)) | bits(equal(high, delimiter)) << 32};
  }

  [[GANGWAY_DETAIL_AVX2_TEXT]] static std::size_t lowest_bit(std::uint64_t bits) { return _tzcnt_u64(bits); }

  template <int Words, std::size_t Columns, class T>
  [[GANGWAY_DETAIL_AVX2_TEXT]] static std::size_t convert(column_numbers run, T* values) {
    const __m256i largest = _mm256_set1_epi64x(run.limit - 1);
    for (std::size_t row = 0; row < run.count; row += 4) {
      last_digits found = numbers_before<Columns>(run.text, run.stops + row * Columns);
      if constexpr (Words == 2) {
        const last_digits high = numbers_before<Columns>(run.text - 8, run.stops + row * Columns);
        found.values += _mm256_mul_epu32(high.values & found.full, _mm256_set1_epi64x(100'000'000));
        found.full &= high.full;
      } else {
        found.full = _mm256_setzero_si256();
      }
      store(found.values, values + row);
      if (const auto rejected = bits(found.full | _mm256_cmpgt_epi64(found.values, largest)); rejected != 0) {
        return std::min(run.count, row + std::countr_zero(rejected) / 8);
      }
    }
    return run.count;
  }

  /// For lines of one number below 256, which are too short to convert one by one. At every byte it computes the number
  /// that would end there, and keeps the ones at line ends. `text` must follow a line end. Removes the parsed lines
  /// from it, and returns their count. It may write 8 values past that count.
  [[GANGWAY_DETAIL_AVX2_TEXT]] static std::size_t take_bytes(std::string_view& text, std::uint8_t largest,
                                                             std::uint8_t* values) {
    const __m256i times_10 = _mm256_broadcastsi128_si256(_mm_set_epi64x(0x5A50, 0x463C32281E140A00));
    const __m256i times_100 = _mm256_broadcastsi128_si256(_mm_set_epi64x(0, 0xC86400));
    const __m256i sign = _mm256_set1_epi8(-128);
    const __m256i most = _mm256_set1_epi8(static_cast<char>(largest));
    const char* const begin = text.data();
    const char* const end = begin + text.size();
    const char* at = begin;
    std::uint8_t* next = values;
    for (; end - at >= 32; at += 32) {
      // A line end is negative here, and passes its sign to the places above it. A negative index looks up 0.
      const __m256i ones = digit_values(load(at - 1));
      const __m256i tens = digit_values(load(at - 2)) | (ones & sign);
      const __m256i hundreds = digit_values(load(at - 3)) | (tens & sign);
      const __m256i no_thousands = digit_values(load(at - 4)) | hundreds;
      const __m256i low = _mm256_add_epi8(ones, _mm256_shuffle_epi8(times_10, tens));
      const __m256i high = _mm256_shuffle_epi8(times_100, hundreds);
      const __m256i numbers = _mm256_add_epi8(low, high);
      // A sum that has overflowed is smaller than its operand.
      const __m256i in_range = equal(_mm256_subs_epu8(numbers, most) | _mm256_subs_epu8(high, numbers), 0);
      const __m256i fits = _mm256_cmpgt_epi8(_mm256_set1_epi8(3), hundreds) & no_thousands & (in_range | ones);
      const __m256i bytes = load(at);
      const __m256i line_ends = are_line_ends(bytes);
      if (bits(fits & (line_ends | are_digits(bytes))) != UINT32_MAX) break;
      const auto stops = bits(_mm256_andnot_si256(ones, line_ends));
      next = compress_store(_mm256_castsi256_si128(numbers), stops, next);
      next = compress_store(_mm256_extracti128_si256(numbers, 1), stops >> 16, next);
    }
    while (at != begin && at[-1] >= '0') --at;
    text.remove_prefix(at - begin);
    return next - values;
  }

 private:
  struct last_digits {
    __m256i values;
    __m256i full;
  };

  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i load(const char* at) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
  }
  [[GANGWAY_DETAIL_AVX2_TEXT]] static std::uint64_t bits(__m256i signs) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(signs));
  }
  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i equal(__m256i bytes, char byte) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
  }
  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i digit_values(__m256i bytes) {
    return _mm256_sub_epi8(bytes, _mm256_set1_epi8('0'));
  }
  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i are_digits(__m256i bytes) {
    return equal(_mm256_subs_epu8(digit_values(bytes), _mm256_set1_epi8(9)), 0);
  }
  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i are_line_ends(__m256i bytes) {
    return equal(bytes, '\n') | equal(bytes, '\r');
  }

  /// Broadcasts the 8 bytes before `stop` to every lane. Unlike a load into one lane, that needs no shuffle.
  [[GANGWAY_DETAIL_AVX2_TEXT]] static __m256i word_before(const char* stop) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(stop - 8)));
  }

  template <std::size_t Step>
  [[GANGWAY_DETAIL_AVX2_TEXT]] static last_digits numbers_before(const char* text, const std::uint16_t* stops) {
    const __m256i low = _mm256_blend_epi32(word_before(text + stops[0]), word_before(text + stops[Step]), 0xCC);
    const __m256i high =
        _mm256_blend_epi32(word_before(text + stops[2 * Step]), word_before(text + stops[3 * Step]), 0xCC);
    const __m256i backwards = _mm256_broadcastsi128_si256(_mm_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607));
    const __m256i bytes = _mm256_shuffle_epi8(_mm256_blend_epi32(low, high, 0xF0), backwards);
    // The last digit now comes first, so adding 1 to the mask carries through this number's digits and no further.
    const __m256i digits = are_digits(bytes);
    const __m256i carried = _mm256_add_epi64(digits, _mm256_set1_epi64x(1));
    const __m256i own = _mm256_andnot_si256(carried, digits) & digit_values(bytes);
    const __m256i pairs = _mm256_maddubs_epi16(own, _mm256_set1_epi16(1 + (10 << 8)));
    const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 + (100 << 16)));
    const __m256i joined =
        _mm256_madd_epi16(fours | _mm256_srli_epi64(fours, 16), _mm256_set1_epi64x(1 + (10'000 << 16)));
    return {joined, _mm256_cmpeq_epi64(carried, _mm256_setzero_si256())};
  }

  template <class T>
  [[GANGWAY_DETAIL_AVX2_TEXT]] static void store(__m256i numbers, T* values) {
    if constexpr (sizeof(T) < 8)
      numbers = _mm256_permutevar8x32_epi32(numbers, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    if constexpr (sizeof(T) < 4) numbers = _mm256_packus_epi32(numbers, numbers);
    if constexpr (sizeof(T) < 2) numbers = _mm256_packus_epi16(numbers, numbers);
    std::memcpy(values, &numbers, 4 * sizeof(T));
  }

  /// Stores those of the 16 bytes that the low bits of `chosen` select, and returns the end of the output.
  [[GANGWAY_DETAIL_AVX2_TEXT]] static std::uint8_t* compress_store(__m128i bytes, std::uint64_t chosen,
                                                                   std::uint8_t* to) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half, chosen >>= 8, bytes = _mm_srli_si128(bytes, 8)) {
      const __m128i shuffle = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&compress_shuffles[chosen & 0xFF]));
      _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(bytes, shuffle));
      to += std::popcount(chosen & 0xFF);
    }
    return to;
  }
};

}  // namespace gangway::detail
#endif
