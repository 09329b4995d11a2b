#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// Which devices a worker holds and sees. `gang` is those on its host that it works with, itself too, in local order.
device_assignment outfit_of(const placer& ledger, const worker_record& worker, const worker_placement& wish,
                            const host_inventory& host, const std::vector<const worker_record*>& gang);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/device_assignment.ipp>
#endif
