// Moves nodes out of overloaded partitions, at the least cost in cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/graph/detail/partition/partitioned_level.hpp>

namespace gangway::detail {

/// In a round, each member offers its cheapest nodes of each overloaded partition, just enough to cover the excess. All
/// members then go through the same cheapest of those, and accept each move that lowers the total excess. Such a move
/// may overload its target in another constraint, which a later round repairs.
class rebalancer {
 public:
  rebalancer(partitioned_level& state, std::uint64_t seed)
      : state_{state}, graph_{state.graph()}, seed_{seed}, loads_{state.loads()} {}

  /// Collective. It tries to bring the excess down to `goal`. The state must be fresh, and is so again afterwards.
  void run(std::int64_t goal, int most_rounds) {
    // Where few nodes are on the boundary, they are the cheap ones, and a pass over the others is wasted.
    bool all_nodes = state_.total_boundary() > graph_.total_nodes() / 8;
    std::int64_t excess = state_.loads().excess();
    // Partitions that are each full in another constraint block one another. Aiming below the limits makes room.
    bool tightens = state_.loads().constraints().size() > 1;
    for (int round = 0, margin = tightens ? 1 : 0; round < most_rounds && excess > goal; ++round) {
      seed_ = splitmix64(seed_);
      loads_ = state_.loads().tightened(margin);
      find_roomy_parts();
      state_.apply(accept(gather(offer(all_nodes))));
      const std::int64_t before = std::exchange(excess, state_.loads().excess());
      if (!all_nodes && excess > goal) state_.refresh();
      if (excess <= before - before / 8 && excess < before) continue;
      const bool stuck = std::exchange(all_nodes, true) && excess >= before;
      if (stuck && !tightens) break;
      if (stuck && margin == 8) tightens = false;  // The last resort is to use all the room that there is.
      margin = tightens ? std::min(margin + 1, 8) : 0;
    }
    state_.refresh();
  }

 private:
  struct candidate {
    float cost = 0;  ///< The loss in cut for each unit of excess that the move removes.
    std::uint32_t tie = 0;
    node_id id = 0;
    part_id from = 0, to = 0;
    bool is_adjacent = false;
    std::int64_t relief = 0;
    std::size_t first_load = 0, load_count = 0;

    bool operator<(const candidate& other) const { return cost != other.cost ? cost < other.cost : tie < other.tie; }
  };

  /// A heap of one partition's cheapest candidates, with the dearest on top.
  struct shortlist {
    std::vector<candidate> heap;
    std::int64_t uncovered = 0;

    bool wants(const candidate& offered) const { return uncovered > 0 || (!heap.empty() && offered < heap.front()); }

    void add(const candidate& offered) {
      heap.push_back(offered);
      std::push_heap(heap.begin(), heap.end());
      for (uncovered -= offered.relief; uncovered + heap.front().relief <= 0; heap.pop_back()) {
        uncovered += heap.front().relief;
        std::pop_heap(heap.begin(), heap.end());
      }
    }
  };

  static float cost_of(std::int64_t loss, std::int64_t relief) {
    return loss > 0 ? static_cast<float>(loss) / static_cast<float>(relief)
                    : static_cast<float>(loss) * static_cast<float>(relief);
  }

  std::span<const node_load> loads_of(node_id node) {
    const node_weights& weights = graph_.weights;
    if (weights.has_loads()) {
      return {weights.loads.data() + weights.offsets[node], weights.offsets[node + 1] - weights.offsets[node]};
    }
    only_load_.amount = weights.combined[node];
    return {&only_load_, 1};
  }

  /// Targets for nodes whose neighbors' partitions are full: the emptiest in each constraint that is exceeded, and a
  /// few others, which change from round to round.
  void find_roomy_parts() {
    const part_loads& loads = loads_;
    roomy_.clear();
    for (std::size_t which = 0; which < loads.constraints().size(); ++which) {
      part_id least = 0;
      bool exceeded = false;
      for (part_id part = 0; part < loads.parts(); ++part) {
        if (loads.amount(part, which) < loads.amount(least, which)) least = part;
        exceeded = exceeded || loads.over(part, which) > 0;
      }
      if (exceeded && std::ranges::find(roomy_, least) == roomy_.end()) roomy_.push_back(least);
    }
    for (part_id more = 0; loads.constraints().size() > 1 && more < std::min(loads.parts(), 8U); ++more) {
      roomy_.push_back(static_cast<part_id>((seed_ % loads.parts() + more) % loads.parts()));
    }
  }

  std::vector<shortlist> empty_shortlists() const {
    std::vector<shortlist> lists(loads_.parts());
    for (part_id part = 0; part < lists.size(); ++part) lists[part].uncovered = loads_.excess(part);
    return lists;
  }

  /// Finds the node's cheapest target. It has no relief if no move would help.
  candidate evaluate(node_id node, candidate found) {
    const auto loads = loads_of(node);
    const std::int64_t relief = std::exchange(found.relief, 0), internal = state_.connections(node).internal;
    const auto consider = [&](part_id part, std::int64_t connection) {
      const std::int64_t net = part == found.from ? 0 : relief - loads_.burden(part, loads);
      if (net <= 0) return;
      // The cached gain is the bound by which nodes are passed over, so no cost may be below it.
      const float cost = cost_of(internal - std::min(connection, state_.connections(node).to_target), net);
      if (found.relief > 0 && std::tuple{cost, connection == 0, shuffle_id(part, found.tie)} >=
                                  std::tuple{found.cost, !found.is_adjacent, shuffle_id(found.to, found.tie)}) {
        return;
      }
      found.cost = cost;
      found.to = part;
      found.relief = net;
      found.is_adjacent = connection > 0;
    };
    if (state_.connections(node).external > 0) {
      state_.sum_arcs(node, state_.work().table());
      state_.work().table().drain(consider);
    }
    for (const part_id part : roomy_) consider(part, 0);
    return found;
  }

  std::vector<shortlist> offer(bool all_nodes) {
    auto lists = empty_shortlists();
    const auto consider = [&](node_id node) {
      const part_id from = state_.parts()[node];
      shortlist& list = lists[from];
      if (list.uncovered == 0 && list.heap.empty()) return;
      const node_id id = graph_.nodes.first() + node;
      candidate best_case{.tie = shuffle_id(id, seed_), .id = id, .from = from};
      best_case.relief = loads_.relief(from, loads_of(node));
      if (best_case.relief == 0) return;
      best_case.cost = cost_of(-state_.connections(node).gain(), best_case.relief);
      if (!list.wants(best_case)) return;
      if (const candidate found = evaluate(node, best_case); found.relief > 0 && list.wants(found)) list.add(found);
    };
    if (all_nodes) {
      for (node_id node = 0; node < graph_.nodes.owned(); ++node) consider(node);
    } else {
      std::ranges::for_each(state_.boundary(), consider);
    }
    return lists;
  }

  /// Collective. All members' candidates, the cheapest first.
  std::vector<candidate> gather(const std::vector<shortlist>& lists) {
    std::vector<candidate> own;
    std::vector<node_load> own_loads;
    for (const shortlist& list : lists) {
      for (const candidate& each : list.heap) {
        const auto loads = loads_of(each.id - graph_.nodes.first());
        own.emplace_back(each).load_count = loads.size();
        own_loads.insert(own_loads.end(), loads.begin(), loads.end());
      }
    }
    auto all = concatenate(graph_.group(), own);
    gathered_loads_ = concatenate(graph_.group(), own_loads);
    std::size_t next = 0;
    for (candidate& each : all) each.first_load = std::exchange(next, next + each.load_count);
    std::sort(all.begin(), all.end());
    return all;
  }

  /// Returns the accepted moves of owned nodes.
  std::vector<node_move> accept(const std::vector<candidate>& candidates) const {
    part_loads after = loads_;
    auto lists = empty_shortlists();
    std::vector<node_move> moves;
    auto spare = static_cast<part_id>(seed_ % after.parts());
    for (const candidate& each : candidates) {
      // Beyond this point the candidates depend on how the nodes are split among the members.
      if (lists[each.from].uncovered <= 0) continue;
      lists[each.from].uncovered -= each.relief;
      const auto loads = std::span{gathered_loads_}.subspan(each.first_load, each.load_count);
      const std::int64_t relief = after.relief(each.from, loads);
      const auto helps = [&](part_id part) { return part != each.from && after.burden(part, loads) < relief; };
      part_id to = each.to;
      if (relief > 0 && !helps(to) && !each.is_adjacent) {
        for (part_id tried = 0; tried < std::min(after.parts(), 64U) && !helps(spare); ++tried)
          spare = (spare + 1) % after.parts();
        to = spare;
      }
      if (!helps(to)) continue;
      after.move(loads, each.from, to);
      if (const node_id node = each.id - graph_.nodes.first(); node < graph_.nodes.owned()) moves.push_back({node, to});
    }
    return moves;
  }

  partitioned_level& state_;
  const level& graph_;
  std::uint64_t seed_;
  part_loads loads_;  ///< At the start of the round, and with its limits.
  std::vector<part_id> roomy_;
  std::vector<node_load> gathered_loads_;
  node_load only_load_;
};

}  // namespace gangway::detail
