#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/solver/infeasibility.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE std::string describe_bundle(const placement_problem& problem,
                                           const placement_problem::bundle_class& demand, std::size_t copy) {
  const label_selector& labels = problem.request.selectors[demand.spec->selector];
  return fmt::format("bundle {} {}{}", demand.bundles[copy], describe(demand.spec->amounts),
                     labels.empty() ? "" : " on " + labels.text());
}

/// Suggests a resource whose name differs only in case.
inline std::string spelling_hint(const placement_problem& problem, const std::string& name) {
  const std::string folded = lower_case(name);
  for (const node_resources& host : problem.nodes) {
    for (const pool& each : host.pools) {
      if (each.name != name && lower_case(each.name) == folded) return fmt::format(" (did you mean {}?)", each.name);
    }
  }
  return {};
}

/// For a bundle that fits on no node at all.
inline std::string explain_no_node(const placement_problem& problem, const placement_problem::bundle_class& demand) {
  std::vector<units> most(problem.resources.size(), -1);
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    if (!problem.accepts(demand, node)) continue;
    for (std::size_t at = 0; at < most.size(); ++at) most[at] = std::max(most[at], problem.free(node)[at]);
  }
  const bool selects = !problem.request.selectors[demand.spec->selector].empty();
  const std::string subject = describe_bundle(problem, demand);
  if (most.front() < 0)
    return subject + (selects ? " lacks a node with those labels" : " lacks a node: none accepts new bundles");
  for (std::size_t at = 0; at < most.size(); ++at) {
    if (demand.need[at] <= most[at]) continue;
    const std::string& name = problem.resources[at].name;
    return fmt::format(
        "{} lacks {}: no {}node has {}", subject, name, selects ? "matching " : "",
        most[at] == 0 ? "any" + spelling_hint(problem, name) : fmt::format("more than {}", to_amount(most[at])));
  }
  return subject + " lacks a node that has all of these resources together";
}

/// Looks for a resource whose total demand exceeds its total supply.
inline std::string find_shortfall(const placement_problem& problem) {
  for (std::size_t at = 0; at < problem.resources.size(); ++at) {
    const placement_problem::resource& kind = problem.resources[at];
    wide_units supply = 0;
    for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
      supply += problem.nodes[node].is_closed ? 0 : problem.free(node)[at];
    }
    if (supply >= kind.total) continue;
    wide_units left = supply;
    for (const placement_problem::bundle_class& each : problem.bundle_classes) {
      const wide_units need = wide_units{each.need[at]} * std::ssize(each.bundles);
      if (need > left) {
        return fmt::format("{} lacks {}: the bundles need {} in all, and the nodes have {} for them",
                           describe_bundle(problem, each, static_cast<std::size_t>(left / each.need[at])), kind.name,
                           to_amount(kind.total), to_amount(supply));
      }
      left -= need;
    }
  }
  return {};
}

GANGWAY_INLINE std::string prove_infeasible(placement_problem& problem) {
  std::string no_room;
  for (const placement_problem::bundle_class& each : problem.bundle_classes) {
    units room = 0;
    for (std::size_t node = 0; node < problem.nodes.size() && room < std::ssize(each.bundles); ++node) {
      room += problem.copies(each, node);
    }
    if (room == 0) return explain_no_node(problem, each);
    if (room >= std::ssize(each.bundles) || !no_room.empty()) continue;
    no_room = fmt::format("{} lacks room: the nodes can hold only {} of {} identical bundles",
                          describe_bundle(problem, each, room), room, each.bundles.size());
  }
  const std::string shortfall = find_shortfall(problem);
  return shortfall.empty() ? no_room : shortfall;
}

}  // namespace gangway::detail::placing
