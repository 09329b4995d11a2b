#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/solver/infeasibility.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE std::string name_of(const puzzle& task, const puzzle::piece& what, std::size_t copy) {
  const selector& labels = task.request.selectors[what.wish->selector];
  return fmt::format("bundle {} {}{}", what.bundles[copy], describe(what.wish->amounts),
                     labels.empty() ? "" : " on " + labels.text());
}

/// Points out a name that differs only in case.
inline std::string spelling_hint(const puzzle& task, const std::string& name) {
  const std::string folded = lower_case(name);
  for (const stock& host : task.nodes) {
    for (const pool& each : host.pools) {
      if (each.name != name && lower_case(each.name) == folded) return fmt::format(" (did you mean {}?)", each.name);
    }
  }
  return {};
}

inline std::string why_homeless(const puzzle& task, const puzzle::piece& what) {
  std::vector<units> most(task.resources.size(), -1);
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    if (!task.accepts(what, node)) continue;
    for (std::size_t at = 0; at < most.size(); ++at) most[at] = std::max(most[at], task.free(node)[at]);
  }
  const bool selects = !task.request.selectors[what.wish->selector].empty();
  const std::string subject = name_of(task, what);
  if (most.front() < 0) return subject + (selects ? " lacks a node with those labels" : " lacks a node: none is open");
  for (std::size_t at = 0; at < most.size(); ++at) {
    if (what.need[at] <= most[at]) continue;
    const std::string& name = task.resources[at].name;
    return fmt::format(
        "{} lacks {}: no {}node has {}", subject, name, selects ? "such " : "",
        most[at] == 0 ? "any" + spelling_hint(task, name) : fmt::format("more than {}", to_amount(most[at])));
  }
  return subject + " lacks a node that has all of that at once";
}

inline std::string find_shortfall(const puzzle& task) {
  for (std::size_t at = 0; at < task.resources.size(); ++at) {
    const puzzle::resource& kind = task.resources[at];
    wide_units supply = 0;
    for (std::size_t node = 0; node < task.nodes.size(); ++node) {
      supply += task.nodes[node].is_closed ? 0 : task.free(node)[at];
    }
    if (supply >= kind.total) continue;
    wide_units left = supply;
    for (const puzzle::piece& each : task.pieces) {
      const wide_units need = wide_units{each.need[at]} * std::ssize(each.bundles);
      if (need > left) {
        return fmt::format("{} lacks {}: the bundles need {} in all, and the nodes have {} for them",
                           name_of(task, each, static_cast<std::size_t>(left / each.need[at])), kind.name,
                           to_amount(kind.total), to_amount(supply));
      }
      left -= need;
    }
  }
  return {};
}

GANGWAY_INLINE std::string find_obstacle(puzzle& task) {
  std::string crowding;
  for (const puzzle::piece& each : task.pieces) {
    units room = 0;
    for (std::size_t node = 0; node < task.nodes.size() && room < std::ssize(each.bundles); ++node) {
      room += task.copies(each, node);
    }
    if (room == 0) return why_homeless(task, each);
    if (room >= std::ssize(each.bundles) || !crowding.empty()) continue;
    crowding = fmt::format("{} lacks room: the nodes hold only {} of the {} bundles like it", name_of(task, each, room),
                           room, each.bundles.size());
  }
  const std::string shortfall = find_shortfall(task);
  return shortfall.empty() ? crowding : shortfall;
}

}  // namespace gangway::detail::placing
