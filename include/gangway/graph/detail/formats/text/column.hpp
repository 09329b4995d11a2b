#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// What the numbers in one column of a file stand for. They run from 0 to below `limit`.
struct column {
  std::string meaning;  ///< Such as "partition".
  std::int64_t limit = 0;

  [[noreturn]] void reject(std::string_view place, std::string_view value) const {
    fail(errc::out_of_range, "{}: {} {} is out of range: {}", place, meaning, value,
         limit == 0 ? "there are none" : fmt::format("they run from 0 to {}", limit - 1));
  }
};

}  // namespace gangway::detail
