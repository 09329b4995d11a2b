#pragma once

#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// Decides which devices (such as GPUs) a worker owns, which it can see, and their ordinals. `local_peers` are the
/// workers on its host that it works with, itself included, in local rank order.
device_assignment assign_worker_devices(const allocations& ledger, const worker_record& worker,
                                        const worker_placement& placement, const host_inventory& host,
                                        const std::vector<const worker_record*>& local_peers);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/device_assignment.ipp>
#endif
