#pragma once

#ifdef __aarch64__
#include <cstdint>

#include <arm_neon.h>

#include <gangway/graph/detail/formats/text/digits.hpp>

namespace gangway::detail {

/// The NEON kernel for parsing decimal text. It inherits the scalar conversion: with 32 registers and a fast
/// multiplier, AArch64 spends more time on finding the numbers than on converting them.
struct neon_digits : scalar_digits {
  static byte_masks classify(const char* window, char delimiter) {
    // This load de-interleaves the bytes into four vectors. Four inserts and a narrowing shift restore the bits' order.
    const uint8x16x4_t bytes = vld4q_u8(reinterpret_cast<const std::uint8_t*>(window));
    const auto bits_where = [&](auto test) {
      const uint8x16_t low = vsriq_n_u8(test(bytes.val[1]), test(bytes.val[0]), 1);
      const uint8x16_t high = vsriq_n_u8(test(bytes.val[3]), test(bytes.val[2]), 1);
      const uint8x16_t fours = vsriq_n_u8(high, low, 2);
      const uint8x8_t eights = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(fours, fours, 4)), 4);
      return vget_lane_u64(vreinterpret_u64_u8(eights), 0);
    };
    const auto equal = [](uint8x16_t some, char byte) { return vceqq_u8(some, vdupq_n_u8(byte)); };
    return {bits_where([](uint8x16_t some) { return vcleq_u8(vsubq_u8(some, vdupq_n_u8('0')), vdupq_n_u8(9)); }),
            bits_where([&](uint8x16_t some) { return vorrq_u8(equal(some, '\n'), equal(some, '\r')); }),
            bits_where([&](uint8x16_t some) { return equal(some, delimiter); })};
  }
};

}  // namespace gangway::detail
#endif
