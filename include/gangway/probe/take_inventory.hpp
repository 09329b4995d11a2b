#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/cpus_and_memory.hpp>
#include <gangway/probe/detail/running_probe.hpp>
#include <gangway/probe/detail/visibility.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

/// What this host offers: its CPUs, its memory, and what `probe` detects and the visibility variables leave.
///
/// A `configured` amount replaces the detected one, even above the hardware. It is an error only if a variable lists
/// fewer devices. A malformed variable is an error too, where there are devices for it to govern. A probe that throws
/// or misses `context.until` is only a warning.
inventory take_inventory(const any_probe& probe, const std::map<std::string, double>& configured = {},
                         const probe_context& context = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/take_inventory.ipp>
#endif
