#pragma once

#include <cstdint>
#include <vector>

#include <gangway/graph/detail/distributed/node_split.hpp>

namespace gangway::detail {

/// A binary heap of nodes with the largest gain on top, in which a node's gain can change.
class gain_heap {
 public:
  explicit gain_heap(node_id nodes) : positions_(nodes, no_node) {}

  bool empty() const { return entries_.empty(); }
  node_id top() const { return entries_.front().node; }
  std::int64_t top_gain() const { return entries_.front().gain; }

  /// Inserts the node if it is absent. It goes before those of equal gain, so that a search stays in one place.
  void set(node_id node, std::int64_t gain) {
    if (positions_[node] == no_node) {
      entries_.emplace_back();
      rise(entries_.size() - 1, {gain, node});
    } else if (gain >= entries_[positions_[node]].gain) {
      rise(positions_[node], {gain, node});
    } else {
      sink(positions_[node], {gain, node});
    }
  }

  void pop() {
    positions_[top()] = no_node;
    const entry last = entries_.back();
    entries_.pop_back();
    if (!empty()) sink(0, last);
  }

  void clear() {
    for (const entry& each : entries_) positions_[each.node] = no_node;
    entries_.clear();
  }

 private:
  struct entry {
    std::int64_t gain = 0;
    node_id node = 0;
  };

  void place(std::size_t at, entry value) {
    entries_[at] = value;
    positions_[value.node] = static_cast<node_id>(at);
  }

  void rise(std::size_t at, entry value) {
    for (; at > 0 && entries_[(at - 1) / 2].gain <= value.gain; at = (at - 1) / 2) place(at, entries_[(at - 1) / 2]);
    place(at, value);
  }

  void sink(std::size_t at, entry value) {
    for (std::size_t child = 2 * at + 1; child < entries_.size(); child = 2 * at + 1) {
      child += child + 1 < entries_.size() && entries_[child + 1].gain > entries_[child].gain ? 1 : 0;
      if (entries_[child].gain <= value.gain) break;
      place(std::exchange(at, child), entries_[child]);
    }
    place(at, value);
  }

  std::vector<entry> entries_;
  std::vector<node_id> positions_;
};

}  // namespace gangway::detail
