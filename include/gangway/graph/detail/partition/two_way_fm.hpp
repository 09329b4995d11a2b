#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gangway/graph/detail/partition/gain_heap.hpp>
#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// A graph that one member holds whole.
struct small_graph {
  adjacency arcs;
  std::vector<std::int64_t> weights;

  node_id nodes() const { return arcs.rows(); }
};

/// The weights that the two sides should have, and may have.
struct bisection_goal {
  std::array<std::int64_t, 2> targets{}, limits{};
};

/// Less is better.
struct bisection_score {
  std::int64_t excess = 0, cut = 0;

  auto operator<=>(const bisection_score&) const = default;
};

struct bisection {
  std::vector<std::uint8_t> sides;
  bisection_score score;
};

/// Improves a bisection by the method of Fiduccia and Mattheyses: it moves the best node even at a loss, and then goes
/// back to the best state that it has seen.
class two_way_fm {
 public:
  two_way_fm(const small_graph& graph, const bisection_goal& goal)
      : graph_{graph},
        goal_{goal},
        gains_(graph.nodes()),
        degrees_(graph.nodes()),
        locked_(graph.nodes()),
        heaps_{gain_heap{graph.nodes()}, gain_heap{graph.nodes()}} {}

  bisection refine(std::vector<std::uint8_t> sides) {
    start_from(std::move(sides));
    return improve();
  }

  /// Grows side `grown` from a random node, always by the node with the best gain, and refines that.
  bisection grow(std::uint8_t grown, std::uint64_t seed) {
    start_from(std::vector<std::uint8_t>(graph_.nodes(), grown ^ 1));
    gain_heap& frontier = heaps_[grown ^ 1];
    auto next = static_cast<node_id>(scale_to_range(graph_.nodes(), seed));
    for (node_id tried = 0; tried < graph_.nodes() && weights_[grown] < goal_.targets[grown]; ++tried) {
      while (frontier.empty() && locked_[next] != 0) next = (next + 1) % graph_.nodes();
      const node_id node = frontier.empty() ? next : frontier.top();
      if (!frontier.empty()) frontier.pop();
      locked_[node] = 1;
      if (weights_[grown] + graph_.weights[node] <= goal_.limits[grown]) move<true>(node);
    }
    return improve();
  }

 private:
  void start_from(std::vector<std::uint8_t> sides) {
    sides_ = std::move(sides);
    weights_ = {};
    cut_ = 0;
    for (node_id node = 0; node < graph_.nodes(); ++node) {
      std::int64_t all = 0, external = 0;
      graph_.arcs.for_each_arc(node, [&, own = sides_[node]](node_id to, std::int64_t weight) {
        all += weight;
        external += (sides_[to] ^ own) * weight;
      });
      degrees_[node] = all;
      gains_[node] = 2 * external - all;
      weights_[sides_[node]] += graph_.weights[node];
      cut_ += external;
    }
    cut_ /= 2;
    unlock();
  }

  void unlock() {
    std::ranges::fill(locked_, 0);
    for (gain_heap& heap : heaps_) heap.clear();
  }

  std::int64_t excess(int side) const { return std::max<std::int64_t>(0, weights_[side] - goal_.limits[side]); }
  bisection_score score() const { return {excess(0) + excess(1), cut_}; }

  template <bool UpdateHeaps>
  void move(node_id node) {
    const std::uint8_t to = sides_[node] ^= 1;
    weights_[to] += graph_.weights[node];
    weights_[to ^ 1] -= graph_.weights[node];
    cut_ -= gains_[node];
    gains_[node] = -gains_[node];
    graph_.arcs.for_each_arc(node, [&](node_id other, std::int64_t weight) {
      gains_[other] += (4 * (sides_[other] ^ to) - 2) * weight;
      if (UpdateHeaps && locked_[other] == 0) heaps_[sides_[other]].set(other, gains_[other]);
    });
  }

  /// The side to take the next node from. A move may break the balance, but the next ones must then restore it.
  int next_side() const {
    if (excess(0) > 0 || excess(1) > 0) return excess(1) > excess(0) ? 1 : 0;
    if (heaps_[0].empty() || heaps_[1].empty()) return heaps_[0].empty() ? 1 : 0;
    if (heaps_[0].top_gain() != heaps_[1].top_gain()) return heaps_[1].top_gain() > heaps_[0].top_gain() ? 1 : 0;
    return weights_[1] - goal_.targets[1] > weights_[0] - goal_.targets[0] ? 1 : 0;
  }

  void run_pass() {
    unlock();
    for (node_id node = 0; node < graph_.nodes(); ++node) {
      const bool on_boundary = gains_[node] > -degrees_[node] || degrees_[node] == 0;
      if (on_boundary || excess(sides_[node]) > 0) heaps_[sides_[node]].set(node, gains_[node]);
    }
    const std::size_t patience = std::clamp<std::size_t>(graph_.nodes() / 16, 12, 100);
    bisection_score best = score();
    std::vector<node_id> since_best;
    while (since_best.size() < patience) {
      gain_heap& heap = heaps_[next_side()];
      if (heap.empty()) break;
      const node_id node = heap.top();
      heap.pop();
      locked_[node] = 1;
      move<true>(node);
      since_best.push_back(node);
      if (score() >= best) continue;
      best = score();
      since_best.clear();
    }
    for (const node_id node : since_best) move<false>(node);
  }

  bisection improve() {
    for (int pass = 0; pass < 4; ++pass) {
      const bisection_score before = score();
      run_pass();
      if (score().excess == before.excess && cut_ >= before.cut - before.cut / 500) break;
    }
    return {sides_, score()};
  }

  const small_graph& graph_;
  bisection_goal goal_;
  std::vector<std::uint8_t> sides_;
  std::vector<std::int64_t> gains_;    ///< By how much moving a node would lower the cut.
  std::vector<std::int64_t> degrees_;  ///< The weight of a node's arcs.
  std::vector<std::uint8_t> locked_;
  std::array<gain_heap, 2> heaps_;
  std::array<std::int64_t, 2> weights_{};
  std::int64_t cut_ = 0;
};

}  // namespace gangway::detail
