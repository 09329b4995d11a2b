#pragma once

#include <cstdint>

namespace gangway::detail {

/// 2^64 over the golden ratio, whose multiples spread as evenly as any can.
inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// Output `number`, from 0, of the SplitMix64 generator with the seed 0. Reports depend on it, so it never changes.
inline std::uint64_t scrambled(std::uint64_t number) {
  number = (number + 1) * golden_step;
  number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
  number = (number ^ number >> 27) * 0x94d049bb133111eb;
  return number ^ number >> 31;
}

/// Turns 64 random bits into a number below `limit`.
inline std::uint64_t scaled_below(std::uint64_t limit, std::uint64_t bits) {
  return static_cast<std::uint64_t>(__extension__ static_cast<unsigned __int128>(bits) * limit >> 64);
}

}  // namespace gangway::detail
