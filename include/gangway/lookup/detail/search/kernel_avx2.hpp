// The AVX2 search kernel. batch_search.hpp describes the operations of a lanes type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gangway/lookup/detail/search/batch_search.hpp>
#include <gangway/lookup/detail/search/x86.hpp>

#ifdef __x86_64__

namespace gangway::detail {

template <class Word>
struct alignas(32) avx2_lanes {
  using vector = x86::vector<Word, 32>;
  static constexpr std::size_t size = 32 / sizeof(Word);
  static constexpr std::size_t scanned = 16;
  static constexpr bool wide = sizeof(Word) == 8;
  vector words;

  GANGWAY_DETAIL_AVX2 void load(const Word* from) { words = loaded(from); }
  GANGWAY_DETAIL_AVX2 void fill(Word value) { words = repeated(value); }

  template <class Out>
  GANGWAY_DETAIL_AVX2 void store(Out* out, bool streaming) const {
    if constexpr (sizeof(Out) < sizeof(Word)) {
      const x86::i64x2 narrow = narrowed();
      if (streaming) return x86::stream(out, narrow);
      *reinterpret_cast<x86::loose_i64x2*>(out) = narrow;
    } else if (streaming) {
      x86::stream(out, x86::low_half(bits()));
      x86::stream(out + size / 2, x86::high_half(bits()));
    } else {
      *reinterpret_cast<x86::loose_i64x4*>(out) = bits();
    }
  }

  GANGWAY_DETAIL_AVX2 void keep(Word mask) { words &= mask; }
  GANGWAY_DETAIL_AVX2 void add(const avx2_lanes& other) { words += other.words; }
  GANGWAY_DETAIL_AVX2 void shift_right(int count) { words >>= count; }

  GANGWAY_DETAIL_AVX2 void gather(const Word* table, const avx2_lanes& index) {
    if constexpr (wide) {
      // Four plain loads beat the gather instruction on AMD's Zen 3. Moving a lane out is the slow part, so the
      // indexes, which fit 32 bits, move in pairs.
      const x86::i64x2 pairs = index.narrowed();
      const auto low = static_cast<Word>(pairs[0]);
      const auto high = static_cast<Word>(pairs[1]);
      pick(table, {low & UINT32_MAX, low >> 32, high & UINT32_MAX, high >> 32});
    } else {
      words = vector(x86::gather(table, index.bits()));
    }
  }

  GANGWAY_DETAIL_AVX2 void pick(const Word* table, const Word (&at)[size])
    requires wide
  {
    const x86::i64x4 low = x86::blend<0x0c>(x86::i64x4(repeated(table[at[0]])), x86::i64x4(repeated(table[at[1]])));
    const x86::i64x4 high = x86::blend<0xc0>(x86::i64x4(repeated(table[at[2]])), x86::i64x4(repeated(table[at[3]])));
    words = vector(x86::blend<0xf0>(low, high));
  }

  /// AVX2 has only signed comparisons. Flipping the top bits gives the unsigned order.
  GANGWAY_DETAIL_AVX2 void decrement_if_below(const avx2_lanes& id, const avx2_lanes& end) {
    Word top_bit = Word{1} << (8 * sizeof(Word) - 1);
#ifdef __clang__  // Hide the constant, or clang turns this into an unsigned comparison of three instructions.
    if constexpr (!wide) asm("" : "+r"(top_bit));
#endif
    words += vector(signed_below(id.words ^ top_bit, end.words ^ top_bit));
  }

  GANGWAY_DETAIL_AVX2 static Word count_reached(Word id, const Word* ends) {
    const vector ids = repeated(id);
    x86::i64x4 ahead = below_in_two_registers(ids, ends);
    if constexpr (wide) ahead = x86::pack(ahead, below_in_two_registers(ids, ends + 2 * size));
    return static_cast<Word>(scanned - x86::negative_bytes(ahead) / (sizeof ahead / scanned));
  }

  GANGWAY_DETAIL_AVX2 bool all_zero() const { return x86::all_zero(bits()); }

 private:
  GANGWAY_DETAIL_AVX2 x86::i64x4 bits() const { return x86::i64x4(words); }

  /// The low halves of four wide lanes. The float shuffle selects from two registers in one instruction.
  GANGWAY_DETAIL_AVX2 x86::i64x2 narrowed() const {
    using floats = x86::vector<float, 16>;
    return x86::i64x2(
        __builtin_ia32_shufps(floats(x86::low_half(bits())), floats(x86::high_half(bits())), 0b10'00'10'00));
  }

  GANGWAY_DETAIL_AVX2 static vector repeated(Word value) { return vector{} + value; }

  GANGWAY_DETAIL_AVX2 static vector loaded(const Word* from) {
    return vector(*reinterpret_cast<const x86::loose_i64x4*>(from));
  }

  /// -1 where a < b, else 0.
  GANGWAY_DETAIL_AVX2 static x86::i64x4 signed_below(vector a, vector b) {
    using signed_vector = x86::vector<std::make_signed_t<Word>, 32>;
    return x86::i64x4(signed_vector(a) < signed_vector(b));
  }

  GANGWAY_DETAIL_AVX2 static x86::i64x4 below_in_two_registers(vector ids, const Word* ends) {
    return x86::pack(signed_below(ids, loaded(ends)), signed_below(ids, loaded(ends + size)));
  }
};

template <class Word, class Output>
GANGWAY_DETAIL_AVX2 [[gnu::flatten]] std::size_t search_avx2(const search_table<Word>& table,
                                                             const search_batch<Word, Output>& batch) {
  const std::size_t stop = batch_search<avx2_lanes<Word>>(table, batch);
  if (batch.streaming) x86::finish_streaming();
  return stop;
}

}  // namespace gangway::detail

#endif
