#pragma once

#include <algorithm>
#include <string>

#include <gangway/elastic/detail/driver/scheduling/device_assignment.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::control {

/// The devices of one kind that these workers own, without duplicates, in the workers' order.
inline std::vector<int> devices_held(const allocations& ledger, const std::vector<const worker_record*>& workers,
                                     const std::string& kind) {
  std::vector<int> all;
  for (const worker_record* worker : workers) {
    const placing::device_map& held = ledger.allocation_of(*worker).lease.devices;
    if (!held.contains(kind)) continue;
    for (const int index : held.at(kind)) {
      if (std::ranges::find(all, index) == all.end()) all.push_back(index);
    }
  }
  return all;
}

GANGWAY_INLINE device_assignment assign_worker_devices(const allocations& ledger, const worker_record& worker,
                                                       const worker_placement& placement, const host_inventory& host,
                                                       const std::vector<const worker_record*>& local_peers) {
  device_assignment made{.pins_cpus = placement.pin_cpus};
  for (const auto& [kind, own] : ledger.allocation_of(worker).lease.devices) {
    const auto pool = std::ranges::find(host.pools, kind, &pool_summary::kind);
    const bool is_probed = pool != host.pools.end();
    const bool sees_only_own = placement.own_devices_only || host.offer.whole_devices.contains(kind);
    std::vector<int>& visible = made.visible[kind] = sees_only_own ? own : devices_held(ledger, local_peers, kind);
    if (is_probed && pool->is_sorted) std::ranges::sort(visible);
    for (const int index : own) {
      const auto ordinal = static_cast<int>(std::ranges::find(visible, index) - visible.begin());
      made.devices.push_back({kind, index, is_probed && pool->is_confined ? ordinal : index,
                              is_probed ? pool->ids.at(index) : std::to_string(index)});
    }
  }
  return made;
}

}  // namespace gangway::detail::control
