#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// A variable of the environment, trimmed. One that is blank counts as unset.
std::optional<std::string> variable(const char* name);

std::string required_variable(const char* name);

int number_variable(const char* name, int lowest, int highest);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/environment.ipp>
#endif
