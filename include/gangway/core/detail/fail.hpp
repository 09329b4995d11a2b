#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

// Throwing `error` with a formatted message. The arguments are type-erased, so a call site compiles to very little.
namespace gangway::detail {

[[noreturn, gnu::cold]] void vfail(errc code, fmt::string_view message, fmt::format_args args);
[[noreturn, gnu::cold]] void vfail_system(fmt::string_view action, fmt::format_args args);

/// The text of a checked format string. fmt 9 has only the conversion, which fmt 12 deprecates.
template <class Format>
fmt::string_view format_text(const Format& format) {
  if constexpr (requires { format.get(); }) {
    return format.get();
  } else {
    return format;
  }
}

template <class... Args>
[[noreturn, gnu::cold]] void fail(errc code, fmt::format_string<Args...> message, Args&&... args) {
  vfail(code, format_text(message), fmt::make_format_args(args...));
}

/// Throws `errc::system` for the system call that just failed, appending the description of `errno`.
template <class... Args>
[[noreturn, gnu::cold]] void fail_system(fmt::format_string<Args...> action, Args&&... args) {
  vfail_system(format_text(action), fmt::make_format_args(args...));
}

/// Throws `errc::system` for a thread or process that could not be created, and names the limits that may be the cause.
[[noreturn, gnu::cold]] void fail_to_create(std::string_view what, int cause);

/// The system's message for an error, with the remedy if the process is out of file descriptors or address space.
std::string describe_error(std::error_code problem);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/fail.ipp>
#endif
