#pragma once

#include <gangway/elastic/detail/driver/scheduling/device_assignment.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::control {

/// The devices of one kind that these workers hold, each once, in the workers' order.
inline std::vector<int> devices_held(const placer& ledger, const std::vector<const worker_record*>& workers,
                                     const std::string& kind) {
  std::vector<int> all;
  for (const worker_record* worker : workers) {
    const placing::device_map& held = ledger.seat_of(*worker).lease.devices;
    if (!held.contains(kind)) continue;
    for (const int index : held.at(kind)) {
      if (std::ranges::find(all, index) == all.end()) all.push_back(index);
    }
  }
  return all;
}

GANGWAY_INLINE device_assignment outfit_of(const placer& ledger, const worker_record& worker,
                                           const worker_placement& wish, const host_inventory& host,
                                           const std::vector<const worker_record*>& gang) {
  device_assignment made{.pins_cpus = wish.pin_cpus};
  for (const auto& [kind, own] : ledger.seat_of(worker).lease.devices) {
    const auto pool = std::ranges::find(host.pools, kind, &pool_summary::kind);
    const bool is_probed = pool != host.pools.end();
    const bool is_alone = wish.own_devices_only || host.offer.whole_devices.contains(kind);
    std::vector<int>& visible = made.visible[kind] = is_alone ? own : devices_held(ledger, gang, kind);
    if (is_probed && pool->is_sorted) std::ranges::sort(visible);
    for (const int index : own) {
      const auto seen_as = static_cast<int>(std::ranges::find(visible, index) - visible.begin());
      made.devices.push_back({kind, index, is_probed && pool->is_confined ? seen_as : index,
                              is_probed ? pool->ids.at(index) : std::to_string(index)});
    }
  }
  return made;
}

}  // namespace gangway::detail::control
