#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

/// Maximum bipartite matching of bundles to nodes, by augmenting paths: as many bundles as possible get their own node.
class matching {
 public:
  static constexpr int none = -1;

  explicit matching(placement_problem& problem);

  /// By node: the bundle class that it is matched with, or `none`.
  const std::vector<int>& owners() const { return owner_; }
  /// By bundle class: how many of its bundles have no node.
  const std::vector<std::size_t>& unmatched() const { return unmatched_; }

  /// Includes the nodes that the group already holds.
  std::size_t nodes_used() const;

 private:
  /// How the breadth-first search reached a bundle class: the class `parent` wants its `node`.
  struct step {
    bool is_seen = false;
    int parent = none;
    std::size_t node = 0;
  };

  bool is_taken(std::size_t node) const { return owner_[node] != none || problem_.held[node] > 0; }

  void take_free_nodes(int bundle_class);

  /// Classes visited by a failed search can never reach a free node, so they stay marked.
  bool augment(int start);

  placement_problem& problem_;
  std::vector<int> owner_;
  std::vector<std::size_t> unmatched_;
  std::vector<step> steps_;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/matching.ipp>
#endif
