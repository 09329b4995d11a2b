#pragma once

#include <gangway/placement/detail/solver/node_classes.hpp>

namespace gangway::detail::placing {

/// Equal for nodes that are interchangeable.
inline std::string class_key(const placement_problem& problem, std::size_t node) {
  std::string key;
  const auto add = [&](units value) { key.append(reinterpret_cast<const char*>(&value), sizeof value); };
  for (std::size_t at = 0; at < problem.resources.size(); ++at) {
    const placement_problem::resource& kind = problem.resources[at];
    add(static_cast<units>(std::min<wide_units>(problem.free(node)[at], kind.total)));
    const pool* from = kind.needs_bin_packing() ? problem.nodes[node].find(kind.name) : nullptr;
    if (from == nullptr) continue;
    add(from->is_whole ? -std::ssize(from->devices) : std::ssize(from->devices));
    for (const units left : from->devices) add(left);
  }
  for (const std::vector<bool>& accepted : problem.accepted()) {
    if (!accepted.empty()) key.push_back(accepted[node] ? 'y' : 'n');
  }
  return key;
}

GANGWAY_INLINE std::vector<node_class> classify_nodes(placement_problem& problem) {
  std::vector<node_class> classes;
  std::unordered_map<std::string, std::size_t> known;
  known.reserve(problem.nodes.size());
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    const auto accepts_node = [&](const std::vector<bool>& accepted) { return !accepted.empty() && accepted[node]; };
    if (problem.held[node] > 0 || std::ranges::none_of(problem.accepted(), accepts_node)) continue;
    const auto [found, is_new] = known.try_emplace(class_key(problem, node), classes.size());
    (is_new ? classes.emplace_back() : classes[found->second]).nodes.push_back(node);
  }
  std::erase_if(classes, [&](const node_class& each) {
    return std::ranges::none_of(problem.bundle_classes,
                                [&](const auto& demand) { return problem.fits(demand, each.nodes.front()); });
  });
  for (node_class& each : classes) {
    for (std::size_t at = 0; at < problem.resources.size(); ++at) {
      const double part = to_amount(problem.free(each.nodes.front())[at]) / to_amount(problem.resources[at].total);
      each.least_cover = std::min(each.least_cover, part);
      each.cover += std::min(part, 1.0);
    }
  }
  std::ranges::sort(classes, {}, [](const node_class& each) {
    return std::tuple{-each.least_cover, -each.cover, each.nodes.front()};
  });
  return classes;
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

GANGWAY_INLINE std::size_t fewest_nodes(placement_problem& problem) {
  std::size_t fewest = std::ranges::count_if(problem.held, [](int count) { return count > 0; });
  const auto bound_by = [&](wide_units total, const std::function<units(std::size_t)>& part_of) {
    std::vector<units> parts(problem.nodes.size());
    for (std::size_t node = 0; node < parts.size(); ++node) parts[node] = part_of(node);
    fewest = std::max(fewest, fewest_to_reach(std::move(parts), total));
  };
  for (std::size_t at = 0; at < problem.resources.size(); ++at) {
    bound_by(problem.resources[at].total, [&](std::size_t node) { return problem.free(node)[at]; });
  }
  // Each of these bounds scans every node, and with many bundle classes none of them is tight.
  constexpr std::size_t few = 4;
  for (std::size_t at = 0; problem.bundle_classes.size() <= few && at < problem.bundle_classes.size(); ++at) {
    const placement_problem::bundle_class& each = problem.bundle_classes[at];
    bound_by(std::ssize(each.bundles), [&](std::size_t node) { return problem.copies(each, node); });
  }
  return fewest;
}

}  // namespace gangway::detail::placing
