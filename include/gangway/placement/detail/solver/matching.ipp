#pragma once

#include <gangway/placement/detail/solver/matching.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE matching::matching(puzzle& task)
    : task_{task}, owner_(task.nodes.size(), nobody), unmatched_(task.pieces.size()), steps_(task.pieces.size()) {
  for (int piece = 0; piece < std::ssize(task.pieces); ++piece) take_free_nodes(piece);
  for (int piece = 0; piece < std::ssize(task.pieces); ++piece) {
    while (unmatched_[piece] > 0 && augment(piece)) --unmatched_[piece];
  }
}

GANGWAY_INLINE std::size_t matching::nodes_used() const {
  std::size_t used = 0;
  for (std::size_t node = 0; node < owner_.size(); ++node) used += is_taken(node) ? 1 : 0;
  return used;
}

GANGWAY_INLINE void matching::take_free_nodes(int piece) {
  std::size_t& left = unmatched_[piece] = task_.pieces[piece].bundles.size();
  for (std::size_t node = 0; node < owner_.size() && left > 0; ++node) {
    if (is_taken(node) || !task_.fits(task_.pieces[piece], node)) continue;
    owner_[node] = piece;
    --left;
  }
}

GANGWAY_INLINE bool matching::augment(int start) {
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

}  // namespace gangway::detail::placing
