#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

// How workers leave between two generations without taking the newest commit with them.
namespace gangway::detail::control {

std::vector<worker_record*> waiting_workers(registry& job, std::size_t role);

/// Lets a role's leavers go, but for one that holds a newer commit than all who stay. That one must hand it over first,
/// or write it to disk if there is nobody to wait for. Gives the one that now does the latter.
std::optional<worker_id> release_leavers(registry& job, std::size_t role);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/drain.ipp>
#endif
