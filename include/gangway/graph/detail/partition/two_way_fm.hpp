#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gangway/graph/detail/partition/gain_heap.hpp>
#include <gangway/graph/detail/partition/level.hpp>
#include <gangway/graph/detail/partition/small_graph.hpp>

namespace gangway::detail {

/// What the two sides should hold, and may hold.
struct bisection_goal {
  std::array<load_vector, 2> targets{}, limits{};
  /// Extra slack for a side that is too heavy in all dimensions equally. Finer levels repair that by shifting the
  /// boundary, which cannot repair a side that has too many edges and too few nodes.
  std::int64_t common_slack = 0;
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
/// back to the best state that it has seen. As Karypis and Kumar do for several constraints, each side has a queue for
/// each dimension, with the nodes that are heaviest in that one.
class two_way_fm {
 public:
  two_way_fm(const small_graph& graph, const bisection_goal& goal)
      : graph_{graph},
        dimensions_{graph.dimensions},
        goal_{goal},
        gains_(graph.nodes()),
        degrees_(graph.nodes()),
        locked_(graph.nodes()),
        heaviest_(graph.nodes()),
        heaps_(2 * dimensions_, gain_heap{graph.nodes()}) {
    if (dimensions_ == 1) return;
    const auto share = [&](node_id node, std::size_t at) {
      return static_cast<float>(graph.loads_of(node)[at]) /
             static_cast<float>(1 + goal.targets[0][at] + goal.targets[1][at]);
    };
    for (node_id node = 0; node < graph.nodes(); ++node) {
      for (std::size_t at = 1; at < dimensions_; ++at) {
        if (share(node, at) > share(node, heaviest_[node])) heaviest_[node] = static_cast<std::uint8_t>(at);
      }
    }
  }

  bisection refine(std::vector<std::uint8_t> sides) {
    start_from(std::move(sides));
    return improve();
  }

  /// Grows side `grown` from a random node, always by the node with the best gain, and refines that.
  bisection grow(std::uint8_t grown, std::uint64_t seed) {
    start_from(std::vector<std::uint8_t>(graph_.nodes(), grown ^ 1));
    const std::int64_t target = sum_of(goal_.targets[grown]);
    const std::int64_t limit =
        sum_of(goal_.limits[grown]) + goal_.common_slack * static_cast<std::int64_t>(dimensions_);
    auto next = static_cast<node_id>(scale_to_range(graph_.nodes(), seed));
    for (node_id tried = 0; tried < graph_.nodes() && sum_of(held_[grown]) < target; ++tried) {
      gain_heap* const frontier = fullest_queue(grown ^ 1);
      while (frontier == nullptr && locked_[next] != 0) next = (next + 1) % graph_.nodes();
      const node_id node = frontier == nullptr ? next : frontier->top();
      if (frontier != nullptr) frontier->pop();
      locked_[node] = 1;
      if (sum_of(held_[grown]) + sum_of(graph_.loads_of(node)) <= limit) move<true>(node);
    }
    return improve();
  }

 private:
  std::int64_t sum_of(std::span<const std::int64_t> loads) const {
    loads = loads.first(dimensions_);
    return std::accumulate(loads.begin(), loads.end(), std::int64_t{0});
  }

  gain_heap& queue(int side, std::size_t dimension) { return heaps_[2 * dimension + side]; }

  void start_from(std::vector<std::uint8_t> sides) {
    sides_ = std::move(sides);
    held_ = {};
    cut_ = 0;
    for (node_id node = 0; node < graph_.nodes(); ++node) {
      std::int64_t all = 0, external = 0;
      graph_.arcs.for_each_arc(node, [&, own = sides_[node]](node_id to, std::int64_t weight) {
        all += weight;
        external += (sides_[to] ^ own) * weight;
      });
      degrees_[node] = all;
      gains_[node] = 2 * external - all;
      for (std::size_t at = 0; at < dimensions_; ++at) held_[sides_[node]][at] += graph_.loads_of(node)[at];
      cut_ += external;
    }
    cut_ /= 2;
    unlock();
  }

  void unlock() {
    std::ranges::fill(locked_, 0);
    for (gain_heap& heap : heaps_) heap.clear();
  }

  std::int64_t over_target(int side) const { return sum_of(held_[side]) - sum_of(goal_.targets[side]); }

  /// What each side holds beyond its limits.
  std::array<std::int64_t, 2> excess() const {
    std::int64_t forgiven = over_target(0);
    if (dimensions_ > 1) forgiven /= static_cast<std::int64_t>(dimensions_);
    forgiven = std::clamp(forgiven, -goal_.common_slack, goal_.common_slack);
    std::array<std::int64_t, 2> all{};
    for (std::size_t at = 0; at < dimensions_; ++at) {
      all[0] += std::max<std::int64_t>(0, held_[0][at] - forgiven - goal_.limits[0][at]);
      all[1] += std::max<std::int64_t>(0, held_[1][at] + forgiven - goal_.limits[1][at]);
    }
    return all;
  }

  bisection_score score() const {
    const auto over = excess();
    return {over[0] + over[1], cut_};
  }

  template <bool UpdateHeaps>
  void move(node_id node) {
    const std::uint8_t to = sides_[node] ^= 1;
    for (std::size_t at = 0; at < dimensions_; ++at) {
      held_[to][at] += graph_.loads_of(node)[at];
      held_[to ^ 1][at] -= graph_.loads_of(node)[at];
    }
    cut_ -= gains_[node];
    gains_[node] = -gains_[node];
    graph_.arcs.for_each_arc(node, [&](node_id other, std::int64_t weight) {
      gains_[other] += (4 * (sides_[other] ^ to) - 2) * weight;
      if (UpdateHeaps && locked_[other] == 0) queue(sides_[other], heaviest_[other]).set(other, gains_[other]);
    });
  }

  /// Of a side's queues that have a node, that of the dimension in which the side is fullest.
  gain_heap* fullest_queue(int side) {
    gain_heap* found = nullptr;
    std::int64_t most = 0;
    for (std::size_t at = 0; at < dimensions_; ++at) {
      const std::int64_t over = held_[side][at] - goal_.limits[side][at];
      if (queue(side, at).empty() || (found != nullptr && over <= most)) continue;
      found = &queue(side, at);
      most = over;
    }
    return found;
  }

  /// The queue to take the next node from. A move may break the balance, but the next ones must then restore it.
  gain_heap* next_queue() {
    if (const auto over = excess(); over[0] > 0 || over[1] > 0) return fullest_queue(over[1] > over[0] ? 1 : 0);
    const int heavier = over_target(1) > over_target(0) ? 1 : 0;
    gain_heap* best = nullptr;
    for (const int side : {heavier, heavier ^ 1}) {
      for (std::size_t at = 0; at < dimensions_; ++at) {
        gain_heap& each = queue(side, at);
        if (!each.empty() && (best == nullptr || each.top_gain() > best->top_gain())) best = &each;
      }
    }
    return best;
  }

  void run_pass() {
    unlock();
    const auto over = excess();
    for (node_id node = 0; node < graph_.nodes(); ++node) {
      const bool on_boundary = gains_[node] > -degrees_[node] || degrees_[node] == 0;
      if (on_boundary || over[sides_[node]] > 0) queue(sides_[node], heaviest_[node]).set(node, gains_[node]);
    }
    const std::size_t patience = std::clamp<std::size_t>(graph_.nodes() / 16, 12, 100);
    bisection_score best = score();
    std::vector<node_id> since_best;
    while (since_best.size() < patience) {
      gain_heap* const heap = next_queue();
      if (heap == nullptr) break;
      const node_id node = heap->top();
      heap->pop();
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
  std::size_t dimensions_;
  bisection_goal goal_;
  std::vector<std::uint8_t> sides_;
  std::vector<std::int64_t> gains_;    ///< By how much moving a node would lower the cut.
  std::vector<std::int64_t> degrees_;  ///< The weight of a node's arcs.
  std::vector<std::uint8_t> locked_;
  std::vector<std::uint8_t> heaviest_;  ///< The dimension of which a node has the largest share.
  std::vector<gain_heap> heaps_;
  std::array<load_vector, 2> held_{};
  std::int64_t cut_ = 0;
};

}  // namespace gangway::detail
