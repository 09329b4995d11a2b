#pragma once

#include <gangway/placement/detail/solver/matching.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE matching::matching(placement_problem& problem)
    : problem_{problem},
      owner_(problem.nodes.size(), none),
      unmatched_(problem.bundle_classes.size()),
      steps_(problem.bundle_classes.size()) {
  for (int bundle_class = 0; bundle_class < std::ssize(problem.bundle_classes); ++bundle_class)
    take_free_nodes(bundle_class);
  for (int bundle_class = 0; bundle_class < std::ssize(problem.bundle_classes); ++bundle_class) {
    while (unmatched_[bundle_class] > 0 && augment(bundle_class)) --unmatched_[bundle_class];
  }
}

GANGWAY_INLINE std::size_t matching::nodes_used() const {
  std::size_t used = 0;
  for (std::size_t node = 0; node < owner_.size(); ++node) used += is_taken(node) ? 1 : 0;
  return used;
}

GANGWAY_INLINE void matching::take_free_nodes(int bundle_class) {
  std::size_t& left = unmatched_[bundle_class] = problem_.bundle_classes[bundle_class].bundles.size();
  for (std::size_t node = 0; node < owner_.size() && left > 0; ++node) {
    if (is_taken(node) || !problem_.fits(problem_.bundle_classes[bundle_class], node)) continue;
    owner_[node] = bundle_class;
    --left;
  }
}

GANGWAY_INLINE bool matching::augment(int start) {
  if (steps_[start].is_seen) return false;
  steps_[start] = {true};
  std::vector<int> seen{start};
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const int bundle_class = seen[next];
    for (std::size_t node = 0; node < owner_.size(); ++node) {
      const int owner = owner_[node];
      if (problem_.held[node] > 0 || (owner != none && steps_[owner].is_seen)) continue;
      if (!problem_.fits(problem_.bundle_classes[bundle_class], node)) continue;
      if (owner == none) {
        for (step at{true, bundle_class, node}; at.parent != none; at = steps_[at.parent]) owner_[at.node] = at.parent;
        for (const int each : seen) steps_[each] = {};
        return true;
      }
      steps_[owner] = {true, bundle_class, node};
      seen.push_back(owner);
    }
  }
  return false;
}

}  // namespace gangway::detail::placing
