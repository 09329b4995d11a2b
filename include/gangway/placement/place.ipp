#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/solver/solver.hpp>
#include <gangway/placement/place.hpp>

namespace gangway {

GANGWAY_INLINE placement place(std::span<const node> nodes, const placement_request& request) {
  namespace placing = detail::placing;
  const placing::validated_request checked{request};
  std::vector<placing::node_resources> resources;
  resources.reserve(nodes.size());
  std::unordered_set<std::string_view> names(nodes.size());
  for (const node& each : nodes) {
    resources.push_back(placing::node_resources::of(each));
    if (names.insert(each.name).second) continue;
    detail::fail(errc::invalid_argument, "two nodes are named {}", detail::excerpt(each.name));
  }
  placing::solution found = placing::solve(resources, checked, checked.all_bundles());
  placement result{found.outcome, std::move(found.reason), std::vector<placed_bundle>(checked.size())};
  for (placing::bundle_placement& each : found.placements) {
    result.bundles[each.bundle] = {nodes[each.node].name, std::move(each.devices)};
  }
  return result;
}

}  // namespace gangway
