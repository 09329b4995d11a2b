#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <unistd.h>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// The result of `gethostname`.
std::string own_host_name();

/// The `argv` of `process`, which is a PID or "self". Empty if the process has exited or cannot be inspected.
std::vector<std::string> command_line_of(std::string_view process);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/this_process.ipp>
#endif
