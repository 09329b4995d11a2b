#pragma once

#include <array>
#include <charconv>
#include <cstdint>

#include <gangway/core/detail/os/atomic_file.hpp>

namespace gangway::detail {

/// Writes `number` in decimal, followed by `separator`.
inline void write_number(atomic_file& file, std::uint64_t number, char separator) {
  constexpr std::size_t max_digits = 20;
  std::array<char, max_digits + 1> text;
  char* end = std::to_chars(text.data(), text.data() + max_digits, number).ptr;
  *end++ = separator;
  file.write({text.data(), end});
}

}  // namespace gangway::detail
