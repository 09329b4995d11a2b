#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Describes one integer column of a file: its name in messages, and its valid range [`least`, `limit`).
struct column {
  std::string meaning;  ///< Such as "partition".
  std::int64_t limit = 0;
  std::int64_t least = 0;  ///< 0, or negative. With `INT64_MIN`, every value is valid.

  bool holds(std::int64_t value) const { return least == INT64_MIN || (value >= least && value < limit); }

  [[noreturn]] void reject(std::string_view location, std::string_view value) const {
    fail(errc::out_of_range, "{}: {} {} is out of range: {}", location, meaning, value,
         limit == 0 ? "there are none" : fmt::format("they run from {} to {}", least, limit - 1));
  }
};

}  // namespace gangway::detail
