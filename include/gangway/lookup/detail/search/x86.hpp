#pragma once

// The x86 intrinsics that the kernels need, as compiler builtins. <immintrin.h> has them too, but takes
// as long to parse as all the standard headers that range_index includes.

#ifdef __x86_64__
#include <cstdint>

// Compiles one function for instructions that the rest of the program may not assume.
#define GANGWAY_DETAIL_AVX2 [[gnu::target("avx2,bmi2")]]

namespace gangway::detail::x86 {

template <class Lane, int Bytes>
using vector [[gnu::vector_size(Bytes)]] = Lane;

using i16x16 = vector<short, 32>;
using i32x8 = vector<int, 32>;
using i64x2 = vector<long long, 16>;
using i64x4 = vector<long long, 32>;
using i64x8 = vector<long long, 64>;

/// For memory of any type and alignment. With g++, memcpy would move 32 bytes in two steps.
using loose_i64x2 [[gnu::aligned(1), gnu::may_alias]] = i64x2;
using loose_i64x4 [[gnu::aligned(1), gnu::may_alias]] = i64x4;

GANGWAY_DETAIL_AVX2 inline i64x2 low_half(i64x4 all) { return __builtin_shufflevector(all, all, 0, 1); }
GANGWAY_DETAIL_AVX2 inline i64x2 high_half(i64x4 all) { return __builtin_shufflevector(all, all, 2, 3); }

/// The indexes are signed.
GANGWAY_DETAIL_AVX2 inline i64x4 gather(const std::uint32_t* table, i64x4 indexes) {
  const auto* from = reinterpret_cast<const int*>(table);
#ifdef __clang__
  return i64x4(__builtin_ia32_gatherd_d256(i32x8{}, from, i32x8(indexes), ~i32x8{}, 4));
#else
  return i64x4(__builtin_ia32_gathersiv8si(i32x8{}, from, i32x8(indexes), ~i32x8{}, 4));
#endif
}

GANGWAY_DETAIL_AVX2 inline i64x4 gather(const std::uint64_t* table, i64x4 indexes) {
  const auto* from = reinterpret_cast<const long long*>(table);
#ifdef __clang__
  return __builtin_ia32_gatherq_q256(i64x4{}, from, indexes, ~i64x4{}, 8);
#else
  return __builtin_ia32_gatherdiv4di(i64x4{}, from, indexes, ~i64x4{}, 8);
#endif
}

/// A non-temporal store, which bypasses the cache. The address must be 16-byte aligned.
inline void stream(void* to, i64x2 value) {
#ifdef __clang__
  __builtin_nontemporal_store(value, static_cast<i64x2*>(to));
#else
  __builtin_ia32_movntdq(static_cast<i64x2*>(to), value);
#endif
}

/// Without this, another thread could see later stores before the streamed ones.
inline void finish_streaming() { __builtin_ia32_sfence(); }

/// Takes 32 bits from `b` for each bit that is set in `Mask`, and the rest from `a`.
template <int Mask>
GANGWAY_DETAIL_AVX2 i64x4 blend(i64x4 a, i64x4 b) {
  return i64x4(__builtin_ia32_pblendd256(i32x8(a), i32x8(b), Mask));
}

/// The results of two comparisons in one register, each lane half as wide, and in another order.
GANGWAY_DETAIL_AVX2 inline i64x4 pack(i64x4 a, i64x4 b) {
  return i64x4(__builtin_ia32_packsswb256(i16x16(a), i16x16(b)));
}

GANGWAY_DETAIL_AVX2 inline unsigned negative_bytes(i64x4 bytes) {
  return __builtin_popcount(__builtin_ia32_pmovmskb256(vector<char, 32>(bytes)));
}

GANGWAY_DETAIL_AVX2 inline bool all_zero(i64x4 bits) { return __builtin_ia32_ptestz256(bits, bits) != 0; }

}  // namespace gangway::detail::x86

#endif
