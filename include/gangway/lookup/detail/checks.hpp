#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <gangway/core/error.hpp>

// The headers that promise no dependency cannot use fmt, so they share these.

namespace gangway::detail {

/// `what` is the kind of number, such as "ID" or "partition".
template <class Number, class Limit>
[[noreturn, gnu::cold, gnu::noinline]] void fail_out_of_range(std::string_view what, Number number, Limit limit) {
  throw error{errc::out_of_range,
              std::string{what} + " " + std::to_string(number) + " is out of range [0, " + std::to_string(limit) + ")"};
}

inline void check_room(std::size_t ids, std::size_t answers) {
  if (ids == answers) return;
  throw error{errc::invalid_argument,
              std::to_string(ids) + " IDs were given with room for " + std::to_string(answers) + " answers"};
}

}  // namespace gangway::detail
