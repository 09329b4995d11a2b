// Argument checks for the lookup headers that have no dependencies, and so cannot use fmt.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <gangway/core/error.hpp>

namespace gangway::detail {

/// `what` is the kind of number, such as "ID" or "partition".
template <class Number, class Limit>
[[noreturn, gnu::cold, gnu::noinline]] void fail_out_of_range(std::string_view what, Number number, Limit limit) {
  throw error{errc::out_of_range,
              std::string{what} + " " + std::to_string(number) + " is out of range [0, " + std::to_string(limit) + ")"};
}

inline void check_output_size(std::size_t ids, std::size_t outputs) {
  if (ids == outputs) return;
  throw error{errc::invalid_argument,
              std::to_string(ids) + " IDs were given, but the output has length " + std::to_string(outputs)};
}

}  // namespace gangway::detail
