// The AVX-512 search kernel. batch_search.hpp describes the operations of a lanes type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gangway/lookup/detail/search/batch_search.hpp>
#include <gangway/lookup/detail/search/kernel_avx2.hpp>
#include <gangway/lookup/detail/search/x86.hpp>

#ifdef __x86_64__
#ifdef GANGWAY_DETAIL_EMULATED_AVX512  // For tests: the compiler splits each register into two AVX2 registers.
#define GANGWAY_AVX512 GANGWAY_DETAIL_AVX2
#else
#define GANGWAY_AVX512 [[gnu::target("avx512f,bmi2")]]
#endif

namespace gangway::detail {

/// Uses only AVX-512F, which every processor with AVX-512 has. Operations that the compiler's vector types lack are
/// done on each half with AVX2.
template <class Word>
struct alignas(64) avx512_lanes {
  using vector = x86::vector<Word, 64>;
  static constexpr std::size_t size = 64 / sizeof(Word);
  static constexpr std::size_t scanned = avx2_lanes<Word>::scanned;
  vector words;

  GANGWAY_AVX512 void load(const Word* from) { std::memcpy(&words, from, sizeof words); }
  GANGWAY_AVX512 void fill(Word value) { words = vector{} + value; }

  template <class Out>
  GANGWAY_AVX512 void store(Out* out, bool streaming) const {
    using half = avx2_lanes<Out>;
    if constexpr (sizeof(Out) < sizeof(Word)) {
      half{__builtin_convertvector(words, typename half::vector)}.store(out, streaming);
    } else if (streaming) {
      half{typename half::vector(low_half())}.store(out, streaming);
      half{typename half::vector(high_half())}.store(out + half::size, streaming);
    } else {
      std::memcpy(out, &words, sizeof words);
    }
  }

  GANGWAY_AVX512 void keep(Word mask) { words &= mask; }
  GANGWAY_AVX512 void add(const avx512_lanes& other) { words += other.words; }
  GANGWAY_AVX512 void shift_right(int count) { words >>= count; }

  GANGWAY_AVX512 void gather(const Word* table, const avx512_lanes& index) {
    const x86::i64x4 low = x86::gather(table, index.low_half());
    const x86::i64x4 high = x86::gather(table, index.high_half());
    words = vector(__builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7));
  }

  GANGWAY_AVX512 void decrement_if_below(const avx512_lanes& id, const avx512_lanes& end) {
    words = id.words < end.words ? words - 1 : words;
  }

  GANGWAY_AVX512 void replace_if_below(const avx512_lanes& id, const avx512_lanes& end, const avx512_lanes& other) {
    words = id.words < end.words ? other.words : words;
  }

  GANGWAY_AVX512 static Word count_reached(Word id, const Word* ends) {
    return avx2_lanes<Word>::count_reached(id, ends);
  }

  GANGWAY_AVX512 bool all_zero() const { return x86::all_zero(low_half() | high_half()); }

 private:
  GANGWAY_AVX512 x86::i64x4 low_half() const {
    return __builtin_shufflevector(x86::i64x8(words), x86::i64x8(words), 0, 1, 2, 3);
  }

  GANGWAY_AVX512 x86::i64x4 high_half() const {
    return __builtin_shufflevector(x86::i64x8(words), x86::i64x8(words), 4, 5, 6, 7);
  }
};

template <class Word, class Output>
GANGWAY_AVX512 [[gnu::flatten]] std::size_t search_avx512(const search_table<Word>& table,
                                                          const search_batch<Word, Output>& batch) {
  const std::size_t stop = batch_search<avx512_lanes<Word>>(table, batch);
  if (batch.streaming) x86::finish_streaming();
  return stop;
}

}  // namespace gangway::detail

#undef GANGWAY_AVX512
#endif
