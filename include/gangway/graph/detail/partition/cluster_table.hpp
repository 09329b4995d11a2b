#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// The weights of the clusters that a member's nodes and ghosts are in. A cluster has the ID of the node that it began
/// as, and that node's owner keeps its weight. Its slot is that node's local number, or a higher one if it has none.
class cluster_table {
 public:
  struct [[gnu::packed]] entry {
    std::int64_t weight;
    node_id id;
  };

  /// Collective. Each node is a cluster.
  explicit cluster_table(const level& graph)
      : nodes_{graph.nodes}, readers_{nodes_.readers()}, is_changed_(nodes_.owned()), subscriptions_{graph.group()} {
    entries_ = large_room<entry>(nodes_.known() + nodes_.known() / 8);
    const auto& weights = graph.weights.combined;
    for (node_id node = 0; node < nodes_.known(); ++node)
      entries_.push_back({node < nodes_.owned() ? weights[node] : 0, nodes_.ids()[node]});
    nodes_.exchange([&](node_id node) { return weights[node]; },
                    [&](node_id ghost, std::int64_t weight) { entries_[ghost].weight = weight; });
  }

  std::size_t slots() const { return entries_.size(); }
  std::int64_t weight(node_id slot) const { return entries_[slot].weight; }
  node_id id(node_id slot) const { return entries_[slot].id; }
  const entry* entries() const { return entries_.data(); }

  /// If the cluster is new to this member, its weight is known after the next `synchronize`.
  node_id slot_of(node_id cluster) {
    if (const node_id slot = nodes_.find(cluster); slot != no_node) return slot;
    const auto [found, is_new] = far_slots_.try_emplace(cluster, static_cast<node_id>(entries_.size()));
    if (is_new) {
      entries_.push_back({0, cluster});
      subscriptions_.add(nodes_.split().owner(cluster), cluster);
    }
    return found->second;
  }

  /// For an owned cluster only.
  void add_weight(node_id slot, std::int64_t weight) {
    entries_[slot].weight += weight;
    if (readers_[slot] == 0 || is_changed_[slot] != 0) return;
    is_changed_[slot] = 1;
    changed_.push_back(slot);
  }

  /// Collective. Brings all copies of weights up to date.
  void synchronize() {
    const auto subscribed = subscriptions_.exchange();
    for (std::size_t rank = 0; rank < subscribed.size(); ++rank) {
      for (const node_id cluster : subscribed[rank]) {
        readers_[cluster - nodes_.first()] |= reader_bit(rank);
        add_weight(cluster - nodes_.first(), 0);
      }
    }
    const auto update_of = [&](node_id slot) { return node_update<std::int64_t>{slot, entries_[slot].weight}; };
    nodes_.send_updates<std::int64_t>(changed_, readers_, update_of, [&](const node_update<std::int64_t>& update) {
      if (const node_id slot = nodes_.find(update.node); slot != no_node) {
        entries_[slot].weight = update.value;
      } else if (const auto far = far_slots_.find(update.node); far != far_slots_.end()) {
        entries_[far->second].weight = update.value;
      }
    });
    for (const node_id slot : changed_) is_changed_[slot] = 0;
    changed_.clear();
  }

 private:
  const halo& nodes_;
  std::vector<entry> entries_;
  std::vector<reader_set> readers_;
  std::vector<std::uint8_t> is_changed_;
  std::vector<node_id> changed_;
  std::unordered_map<node_id, node_id> far_slots_;
  outbox<node_id> subscriptions_;
};

}  // namespace gangway::detail
