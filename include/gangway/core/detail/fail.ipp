#pragma once

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

GANGWAY_INLINE void vfail(errc code, fmt::string_view message, fmt::format_args args) {
  throw error{code, fmt::vformat(message, args)};
}

GANGWAY_INLINE void vfail_system(fmt::string_view action, fmt::format_args args) {
  const int cause = errno;
  fail(errc::system, "{}: {}", fmt::vformat(action, args), describe_error({cause, std::system_category()}));
}

GANGWAY_INLINE std::string describe_error(std::error_code problem) {
  return problem.message() + (problem.value() == EMFILE ? " (raise `ulimit -n`)" : "");
}

}  // namespace gangway::detail
