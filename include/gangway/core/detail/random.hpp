#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include <fmt/ranges.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Cryptographically secure random bytes.
template <std::size_t Size>
std::array<unsigned char, Size> random_bytes() {
  std::array<unsigned char, Size> bytes{};
  // OpenSSL's generator would need initializing in each new thread, which takes as long as a whole handshake.
  if (::getentropy(bytes.data(), Size) != 0) fail_system("cannot get random bytes");
  return bytes;
}

inline std::string to_hex(std::span<const unsigned char> bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

/// `Size` random bytes, as twice as many hexadecimal digits.
template <std::size_t Size>
std::string random_hex() {
  return to_hex(random_bytes<Size>());
}

}  // namespace gangway::detail
