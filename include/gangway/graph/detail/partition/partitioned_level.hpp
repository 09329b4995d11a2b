#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include <gangway/graph/detail/partition/level.hpp>
#include <gangway/graph/detail/partition/part_loads.hpp>

namespace gangway::detail {

using node_move = node_update<part_id>;

/// The weight of a node's arcs, by where they lead.
struct node_connections {
  std::int64_t internal = 0;
  std::int64_t external = 0;
  std::int64_t to_target = 0;
  part_id target = 0;  ///< The other partition with the most, if `external` is not 0.

  std::int64_t gain() const { return to_target - internal; }
};

/// A level whose nodes have partitions. After moves it looks only at the nodes near them.
class partitioned_level {
 public:
  /// Collective. `parts` are those of the owned nodes.
  partitioned_level(const level& graph, workspace& work, std::vector<part_id> parts, part_loads empty,
                    std::uint64_t seed)
      : graph_{graph},
        work_{work},
        seed_{seed},
        parts_{graph.nodes.with_ghosts(std::move(parts))},
        loads_{std::move(empty)},
        connections_{large_vector<node_connections>(graph.nodes.owned())},
        is_listed_(graph.nodes.owned()),
        is_stale_{large_vector<std::uint8_t>(graph.nodes.known())},
        stale_{std::make_unique_for_overwrite<node_id[]>(graph.nodes.known() + std::size_t{1})} {
    loads_.add(graph, parts_);
    for (node_id node = 0; node < graph.nodes.owned(); ++node) mark_stale(node);
    refresh();
  }

  const level& graph() const { return graph_; }
  workspace& work() const { return work_; }
  const std::vector<part_id>& parts() const { return parts_; }
  const part_loads& loads() const { return loads_; }

  // These are as of the last `refresh`.
  std::int64_t cut() const { return cut_; }
  const node_connections& connections(node_id node) const { return connections_[node]; }
  const std::vector<node_id>& boundary() const { return boundary_; }
  std::int64_t total_boundary() const { return total_boundary_; }

  /// Sums a node's arcs by partition.
  void sum_arcs(node_id node, weight_table& sums) const {
    sums.prepare(graph_.arcs.degree(node), loads_.parts());
    const part_id* const parts = parts_.data();
    graph_.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) { sums.add(parts[to], weight); });
  }

  /// Collective. Moves owned nodes.
  void apply(const std::vector<node_move>& moves) {
    std::vector<std::int64_t>& amounts = loads_.amounts();
    if (graph_.group().rank() > 0) std::ranges::fill(amounts, 0);  // The sum then counts the old amounts once.
    for (const auto& [node, to] : moves) {
      const part_id from = std::exchange(parts_[node], to);
      undo_.push_back({node, from});
      graph_.weights.for_each_load(node, [&, to = to](const node_load& load) { loads_.move({&load, 1}, from, to); });
      mark_stale(node);
      for (const node_id neighbor : graph_.arcs.neighbors(node)) mark_stale(neighbor);
    }
    for (const auto& [ghost, to] : graph_.nodes.publish(moves)) parts_[ghost] = to;
    graph_.group().allreduce(amounts, sum);
  }

  /// Collective. Brings the connections, the boundary and the cut up to date.
  void refresh() {
    const auto nodes = take_stale_nodes();
    for (const node_id node : nodes) own_cut_ -= connections_[node].external;
    work_.for_each_node(
        graph_.arcs, nodes,
        [&](std::size_t at, weight_table& sums) { connections_[nodes[at]] = connect(nodes[at], sums); }, parts_.data());
    for (const node_id node : nodes) {
      own_cut_ += connections_[node].external;
      if (connections_[node].external > 0 && std::exchange(is_listed_[node], 1) == 0) boundary_.push_back(node);
    }
    std::erase_if(boundary_,
                  [&](node_id node) { return (is_listed_[node] = connections_[node].external > 0 ? 1 : 0) == 0; });
    std::array totals{own_cut_, static_cast<std::int64_t>(boundary_.size())};
    graph_.group().allreduce(totals, sum);
    cut_ = totals[0] / 2;
    total_boundary_ = totals[1];
  }

  /// Makes the present partitions those that `take_kept_parts` returns.
  void keep() { undo_.clear(); }

  /// The partitions of the owned nodes at the last `keep`. Nothing else may be called afterwards.
  std::vector<part_id> take_kept_parts() {
    for (; !undo_.empty(); undo_.pop_back()) parts_[undo_.back().node] = undo_.back().value;
    parts_.resize(graph_.nodes.owned());
    return std::move(parts_);
  }

 private:
  void mark_stale(node_id node) {
    stale_[stale_count_] = node;
    stale_count_ += std::exchange(is_stale_[node], 1) ^ 1;
  }

  /// Collective. The owned nodes that any member has marked.
  std::span<const node_id> take_stale_nodes() {
    const halo& known = graph_.nodes;
    outbox<node_id> out{graph_.group()};
    for (const node_id node : std::span{stale_.get(), std::exchange(stale_count_, 0)}) {
      is_stale_[node] = 0;
      if (node < known.owned()) {
        mark_stale(node);
      } else {
        out.add(known.split().owner(known.ids()[node]), known.ids()[node]);
      }
    }
    for (const node_id id : out.deliver()) mark_stale(id - known.first());
    if (stale_count_ > known.owned() / 32) {  // Many nodes are read faster in order.
      stale_count_ = 0;
      for (node_id node = 0; node < known.owned(); ++node) {
        stale_[stale_count_] = node;
        stale_count_ += is_stale_[node];
      }
    }
    const std::span nodes{stale_.get(), std::exchange(stale_count_, 0)};
    for (const node_id node : nodes) is_stale_[node] = 0;
    return nodes;
  }

  node_connections connect(node_id node, weight_table& sums) const {
    const part_id* const parts = parts_.data();
    const part_id own = parts[node];
    std::int64_t all = 0, internal = 0;
    graph_.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) {
      all += weight;
      internal += weight & -std::int64_t{parts[to] == own};
    });
    node_connections found{internal, all - internal};
    if (found.external == 0) return found;
    sum_arcs(node, sums);
    const std::uint64_t tie_seed = seed_ + graph_.nodes.first() + node;
    sums.drain([&](part_id part, std::int64_t weight) {
      if (weight < found.to_target || part == own) return;
      if (weight == found.to_target && shuffle_id(part, tie_seed) < shuffle_id(found.target, tie_seed)) return;
      found.to_target = weight;
      found.target = part;
    });
    return found;
  }

  const level& graph_;
  workspace& work_;
  std::uint64_t seed_;
  std::vector<part_id> parts_;  ///< Of all known nodes.
  part_loads loads_;
  std::vector<node_connections> connections_;
  std::vector<node_id> boundary_;
  std::vector<std::uint8_t> is_listed_;  ///< Whether a node is in `boundary_`.
  std::vector<std::uint8_t> is_stale_;
  /// Has a spare entry, so that marking needs no branch. Most of its pages are never written.
  std::unique_ptr<node_id[]> stale_;
  std::size_t stale_count_ = 0;
  std::vector<node_move> undo_;
  std::int64_t own_cut_ = 0, cut_ = 0, total_boundary_ = 0;
};

}  // namespace gangway::detail
