#pragma once

#include <fmt/format.h>

#include <gangway/placement/detail/solver/infeasibility.hpp>
#include <gangway/placement/detail/solver/solver.hpp>
#include <gangway/placement/detail/solver/strategies.hpp>

namespace gangway::detail::placing {

/// Assigns devices to the bundles of one node, which are known to fit.
inline void assign_node_devices(std::span<bundle_placement> placements, const node_resources& host,
                                const validated_request& request) {
  for (const pool& from : host.pools) {
    if (from.devices.empty()) continue;
    std::vector<bundle_placement*> requesters;
    std::vector<units> demands;
    for (bundle_placement& each : placements) {
      const unit_map& amounts = request.amounts_of(each.bundle);
      if (!amounts.contains(from.name)) continue;
      requesters.push_back(&each);
      demands.push_back(amounts.at(from.name));
    }
    search_budget unlimited_budget{std::numeric_limits<std::int64_t>::max() - 1};
    auto assigned = assign_devices(from, demands, unlimited_budget).value();
    for (std::size_t at = 0; at < requesters.size(); ++at) requesters[at]->devices[from.name] = std::move(assigned[at]);
  }
}

/// Identical bundles take their nodes in order, so bundles that are adjacent in the request tend to share a node.
inline std::vector<bundle_placement> extract_placements(const placement_problem& problem) {
  std::vector<bundle_placement> placements;
  std::vector<std::size_t> used(problem.bundle_classes.size());
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    const std::size_t first = placements.size();
    for (const placement_problem::bundle_class* each : problem.placed_on(node)) {
      placements.push_back({each->bundles[used[each - problem.bundle_classes.data()]++], node});
    }
    if (placements.size() == first) continue;
    const auto here = std::span{placements}.subspan(first);
    std::ranges::sort(here, {}, &bundle_placement::bundle);
    assign_node_devices(here, problem.nodes[node], problem.request);
  }
  return placements;
}

inline std::string run_strategy(placement_problem& problem) {
  if (std::string reason = prove_infeasible(problem); !reason.empty()) return reason;
  switch (problem.request.strategy) {
    case strategy::pack:
      return pack(problem);
    case strategy::spread:
      return spread(problem);
    case strategy::strict_pack:
      return strict_pack(problem);
    default:
      return strict_spread(problem);
  }
}

inline solution solve_on(const std::vector<node_resources>& nodes, const validated_request& request,
                         std::span<const std::size_t> bundles, std::vector<int> held) {
  if (nodes.empty()) return {placement_outcome::never, "there are no nodes"};
  placement_problem problem{nodes, request, bundles, std::move(held)};
  std::string why = run_strategy(problem);
  if (why.empty()) return {.placements = extract_placements(problem)};
  if (!problem.budget.is_exhausted) return {placement_outcome::never, std::move(why)};
  return {placement_outcome::budget_spent,
          fmt::format("the search budget of {} steps ran out before a placement was found; raise search_budget",
                      request.budget)};
}

/// The nodes without their contended devices, but for the first `kept` of those.
inline std::vector<node_resources> without_contended(std::vector<node_resources> nodes, std::int64_t kept) {
  for (node_resources& node : nodes) {
    for (pool& each : node.pools) {
      if (!node.contended.contains(each.name)) continue;
      for (const int index : node.contended.at(each.name)) {
        if (--kept < 0) each.free -= std::exchange(each.devices[index], 0);
      }
    }
  }
  return nodes;
}

GANGWAY_INLINE solution solve(const std::vector<node_resources>& nodes, const validated_request& request,
                              std::span<const std::size_t> bundles, std::vector<int> held) {
  std::int64_t most = 0;
  for (const node_resources& each : nodes) {
    for (const auto& [kind, indices] : each.contended) most += std::ssize(indices);
  }
  if (most == 0) return solve_on(nodes, request, bundles, std::move(held));
  solution best = solve_on(nodes, request, bundles, held);
  // Binary search for the fewest contended devices that will do, starting with none.
  for (std::int64_t least = 0, kept = 0; best.placed() && least < most; kept = (least + most) / 2) {
    solution found = solve_on(without_contended(nodes, kept), request, bundles, held);
    found.placed() ? most = kept : least = kept + 1;
    if (found.placed()) best = std::move(found);
  }
  return best;
}

}  // namespace gangway::detail::placing
