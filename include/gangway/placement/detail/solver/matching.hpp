#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

/// Gives as many bundles as possible a node to themselves: a maximum bipartite matching, by augmenting paths.
class matching {
 public:
  static constexpr int nobody = -1;

  explicit matching(puzzle& task);

  /// By node: the piece that it is given to.
  const std::vector<int>& owners() const { return owner_; }
  /// By piece: how many of its bundles have no node.
  const std::vector<std::size_t>& unmatched() const { return unmatched_; }

  /// Those that the group holds already count too.
  std::size_t nodes_used() const;

 private:
  /// How a search reached a piece: `rival` wants its `node`.
  struct step {
    bool is_seen = false;
    int rival = nobody;
    std::size_t node = 0;
  };

  bool is_taken(std::size_t node) const { return owner_[node] != nobody || task_.held[node] > 0; }

  void take_free_nodes(int piece);

  /// What a failed search has seen leads to no free node, now or later, so it stays marked.
  bool augment(int start);

  puzzle& task_;
  std::vector<int> owner_;
  std::vector<std::size_t> unmatched_;
  std::vector<step> steps_;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/matching.ipp>
#endif
