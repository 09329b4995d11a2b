// How exceptions become statuses.
#pragma once

#include <chrono>
#include <cmath>
#include <type_traits>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>

#include "gangway.h"

namespace c_api {

/// For a `catch (...)`. Returns the exception's status, and makes it this thread's last error.
gangway_status record_exception() noexcept;

/// Returns the status that `action` returns or throws.
template <class Action>
gangway_status guarded(Action&& action) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(action())>) {
      action();
      return GANGWAY_OK;
    } else {
      return action();
    }
  } catch (...) {
    return record_exception();
  }
}

[[noreturn]] inline void refuse(const std::string& problem) {
  throw gangway::error{gangway::errc::invalid_argument, problem};
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(fmt::format("the argument `{}` cannot be NULL", name));
  return *pointer;
}

/// INFINITY gives a century.
inline gangway::duration duration_of(double seconds) {
  if (std::isnan(seconds) || seconds < 0) refuse(fmt::format("a time must be at least 0 seconds, not {}", seconds));
  const std::chrono::duration<double> longest = std::chrono::years{100};
  return std::chrono::round<gangway::duration>(std::min(std::chrono::duration<double>{seconds}, longest));
}

}  // namespace c_api
