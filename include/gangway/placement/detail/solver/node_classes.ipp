#pragma once

#include <gangway/placement/detail/solver/node_classes.hpp>

namespace gangway::detail::placing {

inline std::string likeness_of(const puzzle& task, std::size_t node) {
  std::string key;
  const auto add = [&](units value) { key.append(reinterpret_cast<const char*>(&value), sizeof value); };
  for (std::size_t at = 0; at < task.resources.size(); ++at) {
    const puzzle::resource& kind = task.resources[at];
    add(static_cast<units>(std::min<wide_units>(task.free(node)[at], kind.total)));
    const pool* from = kind.needs_dealing() ? task.nodes[node].find(kind.name) : nullptr;
    if (from == nullptr) continue;
    add(from->is_whole ? -std::ssize(from->devices) : std::ssize(from->devices));
    for (const units left : from->devices) add(left);
  }
  for (const std::vector<bool>& accepted : task.accepted()) {
    if (!accepted.empty()) key.push_back(accepted[node] ? 'y' : 'n');
  }
  return key;
}

GANGWAY_INLINE std::vector<shape> shapes_of(puzzle& task) {
  std::vector<shape> shapes;
  std::unordered_map<std::string, std::size_t> known;
  known.reserve(task.nodes.size());
  for (std::size_t node = 0; node < task.nodes.size(); ++node) {
    const auto takes_it = [&](const std::vector<bool>& accepted) { return !accepted.empty() && accepted[node]; };
    if (task.held[node] > 0 || std::ranges::none_of(task.accepted(), takes_it)) continue;
    const auto [found, is_new] = known.try_emplace(likeness_of(task, node), shapes.size());
    (is_new ? shapes.emplace_back() : shapes[found->second]).nodes.push_back(node);
  }
  std::erase_if(shapes, [&](const shape& each) {
    return std::ranges::none_of(task.pieces, [&](const auto& piece) { return task.fits(piece, each.nodes.front()); });
  });
  for (shape& each : shapes) {
    for (std::size_t at = 0; at < task.resources.size(); ++at) {
      const double part = to_amount(task.free(each.nodes.front())[at]) / to_amount(task.resources[at].total);
      each.least_cover = std::min(each.least_cover, part);
      each.cover += std::min(part, 1.0);
    }
  }
  std::ranges::sort(shapes, {},
                    [](const shape& each) { return std::tuple{-each.least_cover, -each.cover, each.nodes.front()}; });
  return shapes;
}

/// How many of the largest `parts` it takes to reach `total`.
inline std::size_t fewest_to_reach(std::vector<units> parts, wide_units total) {
  std::ranges::make_heap(parts);
  std::size_t count = 0;
  for (; total > 0 && !parts.empty(); ++count) {
    total -= parts.front();
    std::ranges::pop_heap(parts);
    parts.pop_back();
  }
  return count;
}

GANGWAY_INLINE std::size_t fewest_nodes(puzzle& task) {
  std::size_t fewest = std::ranges::count_if(task.held, [](int count) { return count > 0; });
  const auto bound_by = [&](wide_units total, const std::function<units(std::size_t)>& part_of) {
    std::vector<units> parts(task.nodes.size());
    for (std::size_t node = 0; node < parts.size(); ++node) parts[node] = part_of(node);
    fewest = std::max(fewest, fewest_to_reach(std::move(parts), total));
  };
  for (std::size_t at = 0; at < task.resources.size(); ++at) {
    bound_by(task.resources[at].total, [&](std::size_t node) { return task.free(node)[at]; });
  }
  // Each of these looks at every node, and among many pieces no single one decides.
  constexpr std::size_t few = 4;
  for (std::size_t at = 0; task.pieces.size() <= few && at < task.pieces.size(); ++at) {
    const puzzle::piece& each = task.pieces[at];
    bound_by(std::ssize(each.bundles), [&](std::size_t node) { return task.copies(each, node); });
  }
  return fewest;
}

}  // namespace gangway::detail::placing
