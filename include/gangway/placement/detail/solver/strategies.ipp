#pragma once

#include <gangway/placement/detail/solver/strategies.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE void clear(puzzle& task, std::size_t node) {
  while (!task.lying_on(node).empty()) task.lift(*task.lying_on(node).back(), node);
}

GANGWAY_INLINE std::string arrange(puzzle& task, bool wants_most, std::size_t ideal) {
  search attempt{task, wants_most, ideal};
  if (attempt.run()) return {};
  return name_of(task, attempt.stumbling_block()) + " lacks room beside the others, however they are arranged";
}

/// Why not all pieces go on this node, or nothing.
inline std::string misfit(const puzzle& task, std::size_t node, const puzzle::piece& what, std::size_t copy) {
  std::string lacking = task.accepts(what, node) ? "a device with room" : "its labels";
  for (std::size_t at = 0; at < task.resources.size(); ++at) {
    if (what.need[at] > task.free(node)[at]) lacking = task.resources[at].name;
  }
  return fmt::format("no one node holds all the bundles: on {}, which comes nearest, {} lacks {}",
                     task.nodes[node].about->name, name_of(task, what, copy), lacking);
}

GANGWAY_INLINE std::string strict_pack(puzzle& task) {
  const bool is_tied = std::ranges::any_of(task.held, [](int count) { return count > 0; });
  std::string nearest;
  std::size_t most = 0;
  const auto takes_all = [&](std::size_t node) {
    for (const puzzle::piece& each : task.pieces) {
      for (std::size_t copy = 0; copy < each.bundles.size(); ++copy) {
        if (task.fits(each, node)) {
          task.put(each, node);
          continue;
        }
        if (nearest.empty() || task.lying_on(node).size() > most) nearest = misfit(task, node, each, copy);
        most = std::max(most, task.lying_on(node).size());
        return false;
      }
    }
    return true;
  };
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    if (is_tied && task.held[node] == 0) continue;
    if (takes_all(node)) return {};
    clear(task, node);
  }
  return nearest;
}

inline void put_matched(puzzle& task, const matching& pairs) {
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    if (const int piece = pairs.owners()[node]; piece != matching::nobody) task.put(task.pieces[piece], node);
  }
}

GANGWAY_INLINE std::string strict_spread(puzzle& task) {
  const matching pairs{task};
  for (std::size_t at = 0; at < task.pieces.size(); ++at) {
    const std::size_t left = pairs.unmatched()[at];
    if (left == 0) continue;
    return fmt::format("{} lacks a node of its own: at most {} of the group's bundles can have one",
                       name_of(task, task.pieces[at], task.pieces[at].bundles.size() - left), pairs.nodes_used());
  }
  put_matched(task, pairs);
  return {};
}

/// Puts each copy on the least loaded node that has room.
inline bool deal_evenly(puzzle& task, const puzzle::piece& what, std::size_t copies) {
  if (copies == 0) return true;
  std::vector<std::pair<int, std::size_t>> loads;
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    if (task.fits(what, node)) loads.emplace_back(task.load(node), node);
  }
  std::priority_queue lightest{std::greater<>{}, std::move(loads)};
  for (; copies > 0 && !lightest.empty(); --copies) {
    const std::size_t node = lightest.top().second;
    lightest.pop();
    task.put(what, node);
    if (task.fits(what, node)) lightest.emplace(task.load(node), node);
  }
  return copies == 0;
}

/// Moves one bundle from a node to another that has at least two fewer.
inline bool lighten(puzzle& task, std::size_t from) {
  for (std::size_t to = 0; to < task.nodes.size(); ++to) {
    if (task.load(to) + 1 >= task.load(from)) continue;
    for (const puzzle::piece* each : task.lying_on(from)) {
      if (!task.budget.spend()) return false;
      if (!task.fits(*each, to)) continue;
      task.lift(*each, from);
      task.put(*each, to);
      return true;
    }
  }
  return false;
}

inline void even_out(puzzle& task) {
  task.budget.left = task.request.budget / 10;
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (std::size_t node = 0; node < task.nodes.size() && task.budget.left > 0; ++node) {
      while (task.load(node) > 1 && lighten(task, node)) has_moved = true;
    }
  }
}

GANGWAY_INLINE std::string spread(puzzle& task) {
  const matching pairs{task};
  put_matched(task, pairs);
  bool is_dealt = true;
  for (std::size_t at = 0; at < task.pieces.size() && is_dealt; ++at) {
    is_dealt = deal_evenly(task, task.pieces[at], pairs.unmatched()[at]);
  }
  if (!is_dealt) {
    for (std::size_t node = 0; node < task.nodes.size(); ++node) clear(task, node);
    if (std::string why = arrange(task, true, pairs.nodes_used()); !why.empty()) return why;
  }
  even_out(task);
  return {};
}

}  // namespace gangway::detail::placing
