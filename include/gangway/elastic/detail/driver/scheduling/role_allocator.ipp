#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include <gangway/elastic/detail/driver/scheduling/role_allocator.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void role_allocator::reserve() {
  if (group_ != 0 || !is_grouped()) return;
  group_ = groups_.add(new_group());
  groups_.reconcile();
}

GANGWAY_INLINE placing::reservation role_allocator::new_group() const {
  return spec_.group ? placing::reservation{*spec_.group} : placing::reservation{spec_.slices.value()};
}

GANGWAY_INLINE void role_allocator::restore_group(placing::group_id id, const placement_status& status) {
  groups_.restore(group_ = id, new_group(), status);
}

GANGWAY_INLINE allocation role_allocator::restore_allocation(const std::string& host, std::size_t bundle,
                                                             placing::device_map devices) {
  placing::cluster_resources& cluster = groups_.cluster;
  const placing::unit_map amounts = spec_.demand.empty() ? new_group().request.amounts_of(bundle) : spec_.demand;
  if (const placing::reservation* reserved = group();
      reserved != nullptr && reserved->status.bundles.at(bundle).node == host) {
    if (auto drawn = cluster.restore_lease({reserved->reserved_ids[bundle], amounts, devices}))
      return {host, *std::move(drawn), bundle};
  }
  const placing::reserved_bundle_id own = cluster.reserve(cluster.position_of(host), amounts, std::move(devices));
  allocation taken{host, cluster.acquire_lease(own, amounts).value(), bundle};
  cluster.release(own);
  return taken;
}

GANGWAY_INLINE std::vector<allocation> role_allocator::allocate(const std::vector<placing::node_resources>& view,
                                                                const std::vector<int>& existing, std::size_t least,
                                                                std::size_t most) {
  if (is_grouped()) return allocate_in_group(view, most);
  most = std::min(most, free_slots(view));
  if (most < least) return {};
  const placing::validated_request request = request_for(most);
  const auto all = request.all_bundles();
  // Binary search for the largest count that can be placed.
  placing::solution best;
  for (std::size_t count = most; least <= most; count = best.placements.empty() ? least : (least + most + 1) / 2) {
    placing::solution found = placing::solve(view, request, std::span{all}.first(count), existing);
    found.placed() ? least = count + 1 : most = count - 1;
    if (found.placed()) best = std::move(found);
  }
  std::vector<allocation> taken;
  for (placing::bundle_placement& each : best.placements) {
    const placing::reserved_bundle_id own = groups_.cluster.reserve(each.node, spec_.demand, std::move(each.devices));
    taken.push_back({view[each.node].info->name, groups_.cluster.acquire_lease(own, spec_.demand).value()});
    groups_.cluster.release(own);
  }
  return taken;
}

GANGWAY_INLINE placing::solution role_allocator::dry_run(const std::vector<placing::node_resources>& view,
                                                         const std::vector<int>& existing, std::size_t count) const {
  if (!is_grouped()) {
    const placing::validated_request request = request_for(std::min(count, placing::max_bundles));
    return placing::solve(view, request, request.all_bundles(), existing);
  }
  if (group() == nullptr || group()->status.placed()) return {placement_outcome::busy};
  return group()->solve_missing(view, groups_.cluster);
}

GANGWAY_INLINE std::size_t role_allocator::free_slots(const std::vector<placing::node_resources>& view) {
  placing::units free = 0;
  for (const placing::node_resources& each : view) {
    free += each.is_closed ? 0 : std::max<placing::units>(each.find(slot_resource)->free, 0);
  }
  return std::min<std::size_t>(free / placing::one, placing::max_bundles);
}

GANGWAY_INLINE placing::validated_request role_allocator::request_for(std::size_t count) const {
  placing::validated_request request{spec_.per_worker};
  request.spec_of.resize(count);
  return request;
}

GANGWAY_INLINE std::vector<allocation> role_allocator::allocate_in_group(
    const std::vector<placing::node_resources>& view, std::size_t most) {
  const placing::reservation* reserved = group();
  if (reserved == nullptr || reserved->status.state != placement_state::created) return {};
  std::vector<allocation> taken;
  for (int round = 0, rounds = std::ranges::max(spec_.workers_per_bundle); round < rounds; ++round) {
    for (std::size_t bundle = 0; bundle < spec_.workers_per_bundle.size() && taken.size() < most; ++bundle) {
      const placing::reserved_bundle& held = *groups_.cluster.find(reserved->reserved_ids[bundle]);
      if (round >= spec_.workers_per_bundle[bundle] || held.leases != round) continue;
      if (view[groups_.cluster.position_of(held.node)].is_closed) continue;
      const auto drawn = groups_.cluster.acquire_lease(reserved->reserved_ids[bundle],
                                                       spec_.demand.empty() ? held.amounts : spec_.demand);
      if (drawn) taken.push_back({held.node, *drawn, bundle});
    }
  }
  std::ranges::sort(taken, {}, [](const allocation& each) { return std::tie(each.bundle, each.lease.devices); });
  return taken;
}

}  // namespace gangway::detail::control
