// Refinement after Gilbert, Madduri, Boman and Rajamanickam's Jet. Nodes propose moves, slightly bad ones too, and
// without regard to balance. A move is made if it loses nothing once all better proposals are taken as made. Then the
// balance is restored. The best state that any round reaches is the result.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include <gangway/graph/detail/partition/rebalancer.hpp>

namespace gangway::detail {

/// Less is better.
struct partition_score {
  std::int64_t excess = 0, gaps = 0, cut = 0;

  auto operator<=>(const partition_score&) const = default;
};

class jet_refiner {
 public:
  jet_refiner(partitioned_level& state, std::uint64_t seed)
      : state_{state},
        graph_{state.graph()},
        seed_{seed},
        places_{large_vector<node_id>(graph_.nodes.known())},
        moved_in_(graph_.nodes.owned(), -2) {}

  /// Collective. The state keeps the best partitions, whose score is returned.
  partition_score run(bool finest) {
    rebalancer{state_, seed_}.run(0, finest ? 200 : 30);
    state_.keep();
    partition_score best = score();
    // A round costs as much as the boundary is large, so a small boundary can afford more rounds, for smaller gains.
    const bool cheap = state_.total_boundary() < graph_.total_nodes() / 3;
    const int patience = cheap ? 3 : 1, worthwhile = cheap ? 1000 : 300;
    // The loss that a proposal may have, in quarters of the node's internal weight. It falls whenever progress stalls.
    int quarters = finest && !cheap ? 1 : 2;
    for (int round = 0, fruitless = 0; round < max_rounds && quarters >= 0 && best.cut > 0; ++round) {
      seed_ = splitmix64(seed_);
      const auto moves = filter(propose(round, quarters));
      for (const auto& move : moves) moved_in_[move.node] = static_cast<std::int8_t>(round);
      state_.apply(moves);
      state_.refresh();
      if (score().excess > best.excess) rebalancer{state_, seed_}.run(best.excess, 20);
      const partition_score now = score();
      fruitless = now < partition_score{best.excess, best.gaps, best.cut - best.cut / worthwhile} ? 0 : fruitless + 1;
      if (fruitless == patience) {
        --quarters;
        fruitless = 0;
      }
      if (now >= best) continue;
      best = now;
      state_.keep();
    }
    return best;
  }

 private:
  static constexpr int max_rounds = 60;

  struct [[gnu::packed]] proposal {
    std::uint64_t priority = 0;  ///< Ordered by gain, and different for all nodes. 0 if there is no proposal.
    part_id target = 0;
  };

  partition_score score() const { return {state_.loads().excess(), state_.loads().gaps(), state_.cut()}; }

  std::uint64_t priority_of(node_id node, std::int64_t gain) const {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(gain));
    return std::uint64_t{gain < 0 ? ~bits : bits | 1U << 31} << 32 | shuffle_id(graph_.nodes.first() + node, seed_);
  }

  /// Whether the node's partition has so little of something that it carries that it could run out. Rare classes are
  /// left to `gap_filler`, since most coarse nodes would carry one.
  bool is_needed(node_id node) const {
    const part_loads& loads = state_.loads();
    bool needed = false;
    graph_.weights.for_each_load(node, [&](const node_load& load) {
      const std::int64_t left = loads.amount(state_.parts()[node], load.constraint) - load.amount;
      const constraint& each = loads.constraints()[load.constraint];
      const bool rare = loads.constraints().size() > 1 && each.total < std::int64_t{32} * loads.parts();
      needed = needed || (!rare && 4 * left < each.limit);
    });
    return needed;
  }

  /// A node may propose to lose up to `quarters` of its internal weight, unless it has just moved.
  std::vector<node_update<proposal>> propose(int round, int quarters) const {
    std::vector<node_update<proposal>> own;
    for (const node_id node : state_.boundary()) {
      const node_connections& arcs = state_.connections(node);
      if (arcs.gain() < 0 && -4 * arcs.gain() >= arcs.internal * quarters) continue;
      if (moved_in_[node] == round - 1 || is_needed(node)) continue;
      own.push_back({node, {priority_of(node, arcs.gain()), arcs.target}});
    }
    return own;
  }

  /// Collective.
  std::vector<node_move> filter(const std::vector<node_update<proposal>>& own) {
    const auto of_ghosts = graph_.nodes.publish(own);
    auto all = large_room<proposal>(1 + own.size() + of_ghosts.size());
    all.emplace_back();
    for (const auto* list : {&own, &of_ghosts}) {
      for (const auto& [node, proposed] : *list) {
        places_[node] = static_cast<node_id>(all.size());
        all.push_back(proposed);
      }
    }
    std::vector<node_id> nodes(own.size());
    std::ranges::transform(own, nodes.begin(), &node_update<proposal>::node);
    std::vector<node_move> moves(own.size());
    const part_id* const parts = state_.parts().data();
    const node_id* const places = places_.data();
    const proposal* const proposals = all.data();
    state_.work().for_each_node(
        graph_.arcs, nodes,
        [&](std::size_t at, weight_table& /*unused*/) {
          const proposal mine = own[at].value;
          const part_id from = parts[nodes[at]];
          std::int64_t gain = 0;
          graph_.arcs.for_each_arc(nodes[at], [&](node_id to, std::int64_t weight) {
            const proposal& theirs = proposals[places[to]];
            const part_id goes_first = -part_id{theirs.priority > mine.priority};
            const part_id part = (theirs.target & goes_first) | (parts[to] & ~goes_first);
            gain += weight * (int{part == mine.target} - int{part == from});
          });
          moves[at] = {gain >= 0 ? nodes[at] : no_node, mine.target};
        },
        parts, places);
    for (const auto* list : {&own, &of_ghosts}) {
      for (const auto& each : *list) places_[each.node] = 0;
    }
    std::erase_if(moves, [](const node_move& move) { return move.node == no_node; });
    return moves;
  }

  partitioned_level& state_;
  const level& graph_;
  std::uint64_t seed_;
  std::vector<node_id> places_;        ///< For each known node, the index of its proposal, or 0 if it has none.
  std::vector<std::int8_t> moved_in_;  ///< The last round in which an owned node moved.
};

}  // namespace gangway::detail
