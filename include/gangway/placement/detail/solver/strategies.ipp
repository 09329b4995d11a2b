#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/placement/detail/solver/branch_and_bound.hpp>
#include <gangway/placement/detail/solver/infeasibility.hpp>
#include <gangway/placement/detail/solver/matching.hpp>
#include <gangway/placement/detail/solver/strategies.hpp>

namespace gangway::detail::placing {

inline void clear_node(placement_problem& problem, std::size_t node) {
  while (!problem.placed_on(node).empty()) problem.remove(*problem.placed_on(node).back(), node);
}

inline std::string search_exhaustively(placement_problem& problem, bool wants_most, std::size_t ideal) {
  branch_and_bound search{problem, wants_most, ideal};
  if (search.run()) return {};
  return describe_bundle(problem, search.blocking_class()) + " lacks room in every arrangement of the other bundles";
}

GANGWAY_INLINE std::string pack(placement_problem& problem) {
  return search_exhaustively(problem, false, fewest_nodes(problem));
}

/// The reason for a failed `strict_pack`, given the first bundle that did not fit on this node.
inline std::string strict_pack_failure(const placement_problem& problem, std::size_t node,
                                       const placement_problem::bundle_class& demand, std::size_t copy) {
  std::string lacking = problem.accepts(demand, node) ? "a device with room" : "matching labels";
  for (std::size_t at = 0; at < problem.resources.size(); ++at) {
    if (demand.need[at] > problem.free(node)[at]) lacking = problem.resources[at].name;
  }
  return fmt::format("no single node can hold all the bundles: on {}, the closest fit, {} lacks {}",
                     problem.nodes[node].info->name, describe_bundle(problem, demand, copy), lacking);
}

GANGWAY_INLINE std::string strict_pack(placement_problem& problem) {
  const bool has_placed_bundles = std::ranges::any_of(problem.held, [](int count) { return count > 0; });
  std::string nearest;
  std::size_t most = 0;
  const auto takes_all = [&](std::size_t node) {
    for (const placement_problem::bundle_class& each : problem.bundle_classes) {
      for (std::size_t copy = 0; copy < each.bundles.size(); ++copy) {
        if (problem.fits(each, node)) {
          problem.put(each, node);
          continue;
        }
        if (nearest.empty() || problem.placed_on(node).size() > most)
          nearest = strict_pack_failure(problem, node, each, copy);
        most = std::max(most, problem.placed_on(node).size());
        return false;
      }
    }
    return true;
  };
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    if (has_placed_bundles && problem.held[node] == 0) continue;
    if (takes_all(node)) return {};
    clear_node(problem, node);
  }
  return nearest;
}

inline void put_matched(placement_problem& problem, const matching& pairs) {
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    if (const int owner = pairs.owners()[node]; owner != matching::none)
      problem.put(problem.bundle_classes[owner], node);
  }
}

GANGWAY_INLINE std::string strict_spread(placement_problem& problem) {
  const matching pairs{problem};
  for (std::size_t at = 0; at < problem.bundle_classes.size(); ++at) {
    const std::size_t left = pairs.unmatched()[at];
    if (left == 0) continue;
    return fmt::format(
        "{} lacks a node of its own: at most {} of the group's bundles can have one",
        describe_bundle(problem, problem.bundle_classes[at], problem.bundle_classes[at].bundles.size() - left),
        pairs.nodes_used());
  }
  put_matched(problem, pairs);
  return {};
}

/// Puts each of `copies` bundles on the least loaded node that has room.
inline bool put_evenly(placement_problem& problem, const placement_problem::bundle_class& demand, std::size_t copies) {
  if (copies == 0) return true;
  std::vector<std::pair<int, std::size_t>> loads;
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    if (problem.fits(demand, node)) loads.emplace_back(problem.load(node), node);
  }
  std::priority_queue lightest{std::greater<>{}, std::move(loads)};
  for (; copies > 0 && !lightest.empty(); --copies) {
    const std::size_t node = lightest.top().second;
    lightest.pop();
    problem.put(demand, node);
    if (problem.fits(demand, node)) lightest.emplace(problem.load(node), node);
  }
  return copies == 0;
}

/// Moves one bundle from a node to another that has at least two fewer.
inline bool move_one_bundle(placement_problem& problem, std::size_t from) {
  for (std::size_t to = 0; to < problem.nodes.size(); ++to) {
    if (problem.load(to) + 1 >= problem.load(from)) continue;
    for (const placement_problem::bundle_class* each : problem.placed_on(from)) {
      if (!problem.budget.spend()) return false;
      if (!problem.fits(*each, to)) continue;
      problem.remove(*each, from);
      problem.put(*each, to);
      return true;
    }
  }
  return false;
}

inline void rebalance(placement_problem& problem) {
  problem.budget.left = problem.request.budget / 10;
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (std::size_t node = 0; node < problem.nodes.size() && problem.budget.left > 0; ++node) {
      while (problem.load(node) > 1 && move_one_bundle(problem, node)) has_moved = true;
    }
  }
}

GANGWAY_INLINE std::string spread(placement_problem& problem) {
  const matching pairs{problem};
  put_matched(problem, pairs);
  bool all_fit = true;
  for (std::size_t at = 0; at < problem.bundle_classes.size() && all_fit; ++at) {
    all_fit = put_evenly(problem, problem.bundle_classes[at], pairs.unmatched()[at]);
  }
  if (!all_fit) {
    for (std::size_t node = 0; node < problem.nodes.size(); ++node) clear_node(problem, node);
    if (std::string why = search_exhaustively(problem, true, pairs.nodes_used()); !why.empty()) return why;
  }
  rebalance(problem);
  return {};
}

}  // namespace gangway::detail::placing
