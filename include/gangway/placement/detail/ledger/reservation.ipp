#pragma once

#include <gangway/placement/detail/ledger/reservation.hpp>
#include <gangway/placement/detail/solver/problem.hpp>
#include <gangway/placement/detail/tpu/slice_finder.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE reservation::reservation(const placement_request& given)
    : request{given}, name{given.name}, release_on_loss{given.release_on_loss}, reserved_ids(request.size()) {
  status.bundles.resize(request.size());
}

GANGWAY_INLINE bool reservation::holds_any() const {
  return std::ranges::any_of(reserved_ids, [](reserved_bundle_id id) { return id != 0; });
}

GANGWAY_INLINE solution reservation::solve_missing(const std::vector<node_resources>& view,
                                                   const cluster_resources& cluster) const {
  std::vector<std::size_t> missing;
  std::vector<int> held(view.size());
  for (std::size_t bundle = 0; bundle < reserved_ids.size(); ++bundle) {
    if (reserved_ids[bundle] == 0) missing.push_back(bundle);
    if (reserved_ids[bundle] != 0) ++held[cluster.position_of(status.bundles[bundle].node)];
  }
  return slices ? slice_finder{view, *slices, request}.solve(missing) : solve(view, request, missing, held);
}

GANGWAY_INLINE solution reservation::solve_all(const std::vector<node_resources>& view) const {
  const auto all = request.all_bundles();
  return slices ? slice_finder{view, *slices, request}.solve(all) : solve(view, request, all);
}

GANGWAY_INLINE void reservation::commit(std::vector<bundle_placement> placements, cluster_resources& cluster) {
  for (bundle_placement& each : placements) {
    status.bundles[each.bundle] = {cluster.free()[each.node].info->name, each.devices};
    reserved_ids[each.bundle] = cluster.reserve(each.node, request.amounts_of(each.bundle), std::move(each.devices));
  }
  status.state = placement_state::created;
  status.outcome = placement_outcome::placed;
  status.reason.clear();
}

GANGWAY_INLINE bool reservation::on_node_lost(const std::string& node, cluster_resources& cluster) {
  const std::size_t together = release_on_loss ? reserved_ids.size() : slices ? slices->bundles_per_slice() : 1;
  bool has_lost = false;
  for (std::size_t bundle = 0; bundle < reserved_ids.size(); ++bundle) {
    if (status.bundles[bundle].node != node) continue;
    release_range(bundle - bundle % together, together, cluster);
    has_lost = true;
  }
  if (has_lost) status.state = placement_state::rescheduling;
  return has_lost;
}

GANGWAY_INLINE void reservation::add_to_view(std::vector<node_resources>& view, const cluster_resources& cluster,
                                             int sign) const {
  for (const reserved_bundle_id id : reserved_ids) {
    const reserved_bundle* held = cluster.find(id);
    if (held == nullptr) continue;
    node_resources& host = view[cluster.position_of(held->node)];
    sign > 0 ? host.give_back(held->amounts, held->devices) : host.take(held->amounts, held->devices);
  }
}

GANGWAY_INLINE void reservation::claim(std::vector<node_resources>& view, const cluster_resources& cluster) const {
  placement_problem idle{cluster.idle(), request, request.all_bundles(), {}};
  for (std::size_t node = 0; node < view.size(); ++node) {
    for (const placement_problem::bundle_class& each : idle.bundle_classes) {
      if (!idle.fits(each, node)) continue;
      for (pool& from : view[node].pools) {
        if (!each.spec->amounts.contains(from.name)) continue;
        from.free = 0;
        std::ranges::fill(from.devices, 0);
      }
    }
  }
}

GANGWAY_INLINE placement_request reservation::as_bundles(const slice_request& given) {
  const slice_layout layout{given};
  return {.bundles = std::vector<resource_map>(layout.bundles(), layout.bundle()),
          .name = given.name,
          .release_on_loss = given.release_on_loss};
}

GANGWAY_INLINE void reservation::release_range(std::size_t first, std::size_t count, cluster_resources& cluster) {
  for (std::size_t bundle = first; bundle < first + count; ++bundle) {
    cluster.release(std::exchange(reserved_ids[bundle], 0));
    status.bundles[bundle] = {};
  }
}

}  // namespace gangway::detail::placing
