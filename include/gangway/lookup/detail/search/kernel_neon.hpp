// The NEON search kernel. batch_search.hpp describes the operations of a lanes type.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/search/batch_search.hpp>

#ifdef __aarch64__
#include <arm_neon.h>

namespace gangway::detail {

/// NEON has no gather, so the lanes are loaded one by one. A comparison gives -1 where it holds.
template <class Word>
struct neon_lanes;

template <>
struct neon_lanes<std::uint64_t> {
  static constexpr std::size_t size = 2;
  static constexpr std::size_t scanned = 4 * size;
  uint64x2_t words;

  void load(const std::uint64_t* from) { words = vld1q_u64(from); }
  void fill(std::uint64_t value) { words = vdupq_n_u64(value); }
  void store(std::uint32_t* out, bool /*streaming*/) const { vst1_u32(out, vmovn_u64(words)); }
  void store(std::uint64_t* out, bool /*streaming*/) const { vst1q_u64(out, words); }
  void keep(std::uint64_t mask) { words = vandq_u64(words, vdupq_n_u64(mask)); }
  void add(const neon_lanes& other) { words = vaddq_u64(words, other.words); }
  void shift_right(int bits) { words = vshlq_u64(words, vdupq_n_s64(-bits)); }
  void gather(const std::uint64_t* table, const neon_lanes& index) {
    words = uint64x2_t{table[index.words[0]], table[index.words[1]]};
  }
  void decrement_if_below(const neon_lanes& id, const neon_lanes& end) {
    words = vaddq_u64(words, vcltq_u64(id.words, end.words));
  }
  static std::uint64_t count_reached(std::uint64_t id, const std::uint64_t* ends) {
    const auto reached = [&](std::size_t r) { return vcgeq_u64(vdupq_n_u64(id), vld1q_u64(ends + r * size)); };
    return -vaddvq_u64(vaddq_u64(vaddq_u64(reached(0), reached(1)), vaddq_u64(reached(2), reached(3))));
  }
  bool all_zero() const { return vmaxvq_u32(vreinterpretq_u32_u64(words)) == 0; }
};

template <>
struct neon_lanes<std::uint32_t> {
  static constexpr std::size_t size = 4;
  static constexpr std::size_t scanned = 4 * size;
  uint32x4_t words;

  void load(const std::uint32_t* from) { words = vld1q_u32(from); }
  void fill(std::uint32_t value) { words = vdupq_n_u32(value); }
  void store(std::uint32_t* out, bool /*streaming*/) const { vst1q_u32(out, words); }
  void add(const neon_lanes& other) { words = vaddq_u32(words, other.words); }
  void shift_right(int bits) { words = vshlq_u32(words, vdupq_n_s32(-bits)); }
  void gather(const std::uint32_t* table, const neon_lanes& index) {
    words = uint32x4_t{table[index.words[0]], table[index.words[1]], table[index.words[2]], table[index.words[3]]};
  }
  void decrement_if_below(const neon_lanes& id, const neon_lanes& end) {
    words = vaddq_u32(words, vcltq_u32(id.words, end.words));
  }
  static std::uint32_t count_reached(std::uint32_t id, const std::uint32_t* ends) {
    const auto reached = [&](std::size_t r) { return vcgeq_u32(vdupq_n_u32(id), vld1q_u32(ends + r * size)); };
    return -vaddvq_u32(vaddq_u32(vaddq_u32(reached(0), reached(1)), vaddq_u32(reached(2), reached(3))));
  }
  bool all_zero() const { return vmaxvq_u32(words) == 0; }
};

template <class Word, class Output>
[[gnu::flatten]] std::size_t search_neon(const search_table<Word>& table, const search_batch<Word, Output>& batch) {
  return batch_search<neon_lanes<Word>>(table, batch);
}

}  // namespace gangway::detail

#endif
