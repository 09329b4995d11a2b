#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

/// The resources that this host offers: CPUs, memory, and the devices that `probe` detects, filtered by the visibility
/// variables.
///
/// A `configured` amount replaces the detected one, even if it exceeds the hardware. Throws if a visibility variable
/// lists fewer devices than were configured, or is malformed on a host with devices of its kind. A probe that throws or
/// misses `context.until` only adds a warning.
inventory take_inventory(const any_probe& probe, const std::map<std::string, double>& configured = {},
                         const probe_context& context = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/take_inventory.ipp>
#endif
