#pragma once

#include <bit>
#include <cstdint>

namespace gangway {

/// IEEE 754 binary16, for storage. Arithmetic is done in `float`; converting back rounds to nearest, ties to even.
class half {
 public:
  half() = default;
  explicit half(float value) : bits_{narrow(value)} {}

  operator float() const {
    const std::uint32_t sign = std::uint32_t{bits_ & 0x8000U} << 16;
    const std::uint32_t aligned = std::uint32_t{bits_ & 0x7fffU} << 13;
    // The multiplication converts the exponent to float's bias, and also normalizes subnormal values.
    const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(aligned) * 0x1p112F);
    const bool special = (bits_ & 0x7c00U) == 0x7c00U;
    return std::bit_cast<float>(sign | finite | (special ? 0x7f800000U : 0U));
  }

 private:
  static std::uint16_t narrow(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    std::uint32_t result = 0;
    if (magnitude >= std::bit_cast<std::uint32_t>(0x1p16F)) {
      result = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (magnitude < std::bit_cast<std::uint32_t>(0x1p-14F)) {
      // Floats from 0.5 up have the same spacing as subnormal halves, so the addition does the rounding.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ffU;
    } else {
      result = (magnitude - (112U << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    }
    return static_cast<std::uint16_t>((bits >> 16 & 0x8000U) | result);
  }

  std::uint16_t bits_;
};

/// The upper 16 bits of a `float`, for storage. It rounds to nearest, ties to even.
class bfloat16 {
 public:
  bfloat16() = default;
  explicit bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool not_a_number = (bits & 0x7fffffffU) > 0x7f800000U;
    bits_ = static_cast<std::uint16_t>((not_a_number ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
  }

  operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_;
};

}  // namespace gangway
