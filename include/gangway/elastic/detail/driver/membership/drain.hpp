#pragma once

#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

// Draining: how workers leave between two generations without losing the newest commit.
namespace gangway::detail::control {

/// The workers of a role that have asked for a group, oldest first.
std::vector<worker_record*> waiting_workers(driver_state& job, std::size_t role);

/// Lets a role's leaving workers go, except one that holds a newer commit than every worker that stays. That one must
/// first pass its state to the next group, or write a checkpoint if no successor can come. So must all that hold
/// shards. Returns the workers whose checkpoints the next group must wait for.
std::vector<worker_id> release_leavers(driver_state& job, std::size_t role);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/drain.ipp>
#endif
