#pragma once

#include <cstdint>

namespace gangway::detail {

/// How a value's bytes are laid out.
enum class value_format : std::uint32_t {
  first_padded = 0,  ///< Format 1 from a program built with clang, which stored the items of a map with their padding.
  first = 1,
  current = 2,
};

}  // namespace gangway::detail
