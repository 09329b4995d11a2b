#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

/// The event as one line of JSON, without a newline: `time` in Unix seconds, `event`, and then the fields.
std::string to_json(const event& what);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/event_json.ipp>
#endif
