#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

/// Gives as many bundles as possible a node to themselves: a maximum bipartite matching, by augmenting paths.
class matching {
 public:
  static constexpr int nobody = -1;

  explicit matching(puzzle& task)
      : task_{task}, owner_(task.nodes.size(), nobody), unmatched_(task.pieces.size()), steps_(task.pieces.size()) {
    for (int piece = 0; piece < std::ssize(task.pieces); ++piece) take_free_nodes(piece);
    for (int piece = 0; piece < std::ssize(task.pieces); ++piece) {
      while (unmatched_[piece] > 0 && augment(piece)) --unmatched_[piece];
    }
  }

  /// By node: the piece that it is given to.
  const std::vector<int>& owners() const { return owner_; }
  /// By piece: how many of its bundles have no node.
  const std::vector<std::size_t>& unmatched() const { return unmatched_; }

  /// Those that the group holds already count too.
  std::size_t nodes_used() const {
    std::size_t used = 0;
    for (std::size_t node = 0; node < owner_.size(); ++node) used += is_taken(node) ? 1 : 0;
    return used;
  }

 private:
  /// How a search reached a piece: `rival` wants its `node`.
  struct step {
    bool is_seen = false;
    int rival = nobody;
    std::size_t node = 0;
  };

  bool is_taken(std::size_t node) const { return owner_[node] != nobody || task_.held[node] > 0; }

  void take_free_nodes(int piece) {
    std::size_t& left = unmatched_[piece] = task_.pieces[piece].bundles.size();
    for (std::size_t node = 0; node < owner_.size() && left > 0; ++node) {
      if (is_taken(node) || !task_.fits(task_.pieces[piece], node)) continue;
      owner_[node] = piece;
      --left;
    }
  }

  /// What a failed search has seen leads to no free node, now or later, so it stays marked.
  bool augment(int start) {
    if (steps_[start].is_seen) return false;
    steps_[start] = {true};
    std::vector<int> seen{start};
    for (std::size_t next = 0; next < seen.size(); ++next) {
      const int piece = seen[next];
      for (std::size_t node = 0; node < owner_.size(); ++node) {
        const int owner = owner_[node];
        if (task_.held[node] > 0 || (owner != nobody && steps_[owner].is_seen)) continue;
        if (!task_.fits(task_.pieces[piece], node)) continue;
        if (owner == nobody) {
          for (step at{true, piece, node}; at.rival != nobody; at = steps_[at.rival]) owner_[at.node] = at.rival;
          for (const int each : seen) steps_[each] = {};
          return true;
        }
        steps_[owner] = {true, piece, node};
        seen.push_back(owner);
      }
    }
    return false;
  }

  puzzle& task_;
  std::vector<int> owner_;
  std::vector<std::size_t> unmatched_;
  std::vector<step> steps_;
};

}  // namespace gangway::detail::placing
