#pragma once

#include <gangway/placement/detail/solver/solver.hpp>

namespace gangway::detail::placing {

/// Gives devices to berths that all fit on one node.
inline void deal_to(std::span<berth> berths, const stock& host, const order& request) {
  for (const pool& from : host.pools) {
    if (from.devices.empty()) continue;
    std::vector<berth*> askers;
    std::vector<units> demands;
    for (berth& each : berths) {
      const unit_map& amounts = request.amounts_of(each.bundle);
      if (!amounts.contains(from.name)) continue;
      askers.push_back(&each);
      demands.push_back(amounts.at(from.name));
    }
    effort ample{std::numeric_limits<std::int64_t>::max() - 1};
    auto dealt = deal_devices(from, demands, ample).value();
    for (std::size_t at = 0; at < askers.size(); ++at) askers[at]->devices[from.name] = std::move(dealt[at]);
  }
}

/// Equal bundles take their nodes in order, so neighbours in the request are neighbours on a node.
inline std::vector<berth> berths_of(const puzzle& task) {
  std::vector<berth> berths;
  std::vector<std::size_t> used(task.pieces.size());
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    const std::size_t first = berths.size();
    for (const puzzle::piece* each : task.lying_on(node)) {
      berths.push_back({each->bundles[used[each - task.pieces.data()]++], node});
    }
    if (berths.size() == first) continue;
    const auto here = std::span{berths}.subspan(first);
    std::ranges::sort(here, {}, &berth::bundle);
    deal_to(here, task.nodes[node], task.request);
  }
  return berths;
}

inline std::string follow_strategy(puzzle& task) {
  if (std::string obstacle = find_obstacle(task); !obstacle.empty()) return obstacle;
  switch (task.request.strategy) {
    case strategy::pack:
      return pack(task);
    case strategy::spread:
      return spread(task);
    case strategy::strict_pack:
      return strict_pack(task);
    default:
      return strict_spread(task);
  }
}

GANGWAY_INLINE solution solve(const std::vector<stock>& nodes, const order& request,
                              std::span<const std::size_t> bundles, std::vector<int> held) {
  if (nodes.empty()) return {placement_outcome::never, "there are no nodes"};
  puzzle task{nodes, request, bundles, std::move(held)};
  std::string why = follow_strategy(task);
  if (why.empty()) return {.berths = berths_of(task)};
  if (!task.budget.ran_out) return {placement_outcome::never, std::move(why)};
  return {placement_outcome::budget_spent,
          fmt::format("the search budget of {} tries was spent before a placement was found", request.budget)};
}

}  // namespace gangway::detail::placing
