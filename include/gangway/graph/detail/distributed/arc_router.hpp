#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <gangway/graph/detail/distributed/adjacency.hpp>
#include <gangway/graph/detail/distributed/edge_share.hpp>
#include <gangway/graph/detail/distributed/outbox.hpp>
#include <gangway/graph/detail/io/huge_pages.hpp>
#include <gangway/graph/edge_direction.hpp>

namespace gangway::detail {

/// Sends the edges that the members have read to the owners of their nodes, a block at a time. All calls are
/// collective.
class arc_router {
 public:
  arc_router(process_group& group, edge_share edges, edge_direction direction, bool keep_loops)
      : group_{group},
        edges_{std::move(edges)},
        direction_{direction_for(edges_, direction)},
        keep_loops_{keep_loops},
        rounds_{reduced(group, edges_.blocks.size(), max)},
        split_{edges_.split ? *edges_.split : split_by_arcs()} {}

  const node_split& split() const { return split_; }

  /// For each owned node, the edges that `dispatch` would store with it.
  std::vector<std::size_t> in_degrees() { return count_arcs(direction_for(edges_, edge_direction::incoming), true); }

  /// The arcs of the owned nodes, to global IDs and in no fixed order. Call it last, since it frees the edges.
  adjacency take_arcs() {
    adjacency arcs{count_arcs(direction_, keep_loops_)};
    // Each row is filled from its end, so that its offset arrives at its start.
    std::partial_sum(arcs.offsets.begin(), arcs.offsets.end(), arcs.offsets.begin());
    arcs.targets = large_vector<node_id>(arcs.offsets.back());
    arcs.weights = large_vector<std::uint32_t>(edges_.weighted ? arcs.offsets.back() : 0);
    const node_id first = split_.firsts[group_.rank()];
    const auto place_all = [&](std::span<const arc> arrived) {
      for (std::size_t at = 0; at < arrived.size(); ++at) {
        if (at + 32 < arrived.size()) {
          __builtin_prefetch(&arcs.offsets[arrived[at + 32].from - first]);
          __builtin_prefetch(&arcs.targets[arcs.offsets[arrived[at + 16].from - first] - 1]);
        }
        const std::size_t place = --arcs.offsets[arrived[at].from - first];
        arcs.targets[place] = arrived[at].to;
        if (edges_.weighted) arcs.weights[place] = arrived[at].weight;
      }
    };
    outbox<arc> out{group_};
    for (std::size_t round = 0; round < rounds_; ++round) {
      route(round, direction_, keep_loops_, [&](int owner, const arc& each) { out.add(owner, each); });
      if (round < edges_.blocks.size()) edges_.blocks[round] = {};
      out.deliver(place_all);
    }
    return arcs;
  }

 private:
  struct arc {
    node_id from, to;
    std::uint32_t weight;
  };

  /// An undirected edge is one arc at each end, however it is stored.
  static edge_direction direction_for(const edge_share& edges, edge_direction wanted) {
    if (edges.has_reverses) return edge_direction::incoming;
    return edges.undirected ? edge_direction::both : wanted;
  }

  /// A loop is one arc, whatever the direction.
  template <class Visit>
  static void for_each_arc(const edge_block& block, edge_direction direction, bool keep_loops, Visit visit) {
    for (std::size_t at = 0; at < block.edges.size(); ++at) {
      const auto [source, destination] = block.edges[at];
      const std::uint32_t weight = block.weights.empty() ? 1 : block.weights[at];
      if (source == destination) {
        if (keep_loops) visit(arc{source, source, weight});
        continue;
      }
      if (direction != edge_direction::incoming) visit(arc{source, destination, weight});
      if (direction != edge_direction::outgoing) visit(arc{destination, source, weight});
    }
  }

  node_split split_by_arcs() const {
    arc_histogram counts{edges_.nodes, group_.size()};
    for (const edge_block& block : edges_.blocks) {
      if (group_.size() > 1)
        for_each_arc(block, direction_, keep_loops_, [&](const arc& each) { counts.add(each.from, 1); });
    }
    return counts.split(group_);
  }

  /// Calls `send(owner, arc)` for the arcs of this member's block number `round`, if it has that many.
  template <class Send>
  void route(std::size_t round, edge_direction direction, bool keep_loops, Send send) const {
    if (round >= edges_.blocks.size()) return;
    for_each_arc(edges_.blocks[round], direction, keep_loops,
                 [&](const arc& each) { send(split_.owner(each.from), each); });
  }

  /// The result ends with an extra 0.
  std::vector<std::size_t> count_arcs(edge_direction direction, bool keep_loops) const {
    auto counts = large_vector<std::size_t>(split_.count(group_.rank()) + std::size_t{1});
    const node_id first = split_.firsts[group_.rank()];
    outbox<node_id> out{group_};
    for (std::size_t round = 0; round < rounds_; ++round) {
      route(round, direction, keep_loops, [&](int owner, const arc& each) { out.add(owner, each.from); });
      out.deliver([&](std::span<const node_id> arrived) {
        for (const node_id id : arrived) ++counts[id - first];
      });
    }
    return counts;
  }

  process_group& group_;
  edge_share edges_;
  edge_direction direction_;
  bool keep_loops_;
  std::size_t rounds_;
  node_split split_;
};

}  // namespace gangway::detail
