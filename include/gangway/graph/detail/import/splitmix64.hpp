#pragma once

#include <cstdint>

namespace gangway::detail {

/// 2^64 divided by the golden ratio. Its multiples are spread evenly over the 64-bit range.
inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;

/// Output `number`, from 0, of SplitMix64 with the seed 0, used as a hash. Reports depend on it, so it must not change.
inline std::uint64_t splitmix64(std::uint64_t number) {
  number = (number + 1) * golden_gamma;
  number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
  number = (number ^ number >> 27) * 0x94d049bb133111eb;
  return number ^ number >> 31;
}

/// Maps 64 random bits to a number below `limit`, without a division.
inline std::uint64_t scale_to_range(std::uint64_t limit, std::uint64_t bits) {
  return static_cast<std::uint64_t>(__extension__ static_cast<unsigned __int128>(bits) * limit >> 64);
}

}  // namespace gangway::detail
