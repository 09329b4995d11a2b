#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// An environment variable, trimmed. A blank one counts as unset.
std::optional<std::string> variable(const char* name);

/// Throws `errc::bad_input` if it is unset.
std::string required_variable(const char* name);

/// Throws `errc::bad_input` unless it is an integer from `lowest` to `highest`.
int number_variable(const char* name, int lowest, int highest);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/environment.ipp>
#endif
