// Partitions the coarsest graph, which every member holds whole, by recursive bisection.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <vector>

#include <gangway/graph/detail/partition/bisect.hpp>
#include <gangway/graph/detail/partition/part_loads.hpp>
#include <gangway/graph/detail/partition/thinning.hpp>

namespace gangway::detail {

/// Collective. At most about `most_arcs` arcs are kept. They are sorted, so that their order is the same in any group.
inline small_graph gather_graph(const level& graph, const std::vector<constraint>& constraints, std::uint64_t most_arcs,
                                std::uint64_t seed) {
  process_group& group = graph.group();
  adjacency own = graph.arcs;
  own.weights.resize(own.targets.size(), 1);
  thin_arcs(graph.nodes, own, most_arcs, seed);
  for (node_id& target : own.targets) target = graph.nodes.ids()[target];
  own.sort_rows();
  std::vector<std::size_t> degrees(own.rows());
  for (node_id node = 0; node < own.rows(); ++node) degrees[node] = own.degree(node);
  const std::size_t dimensions = std::min(constraints.size(), max_dimensions);
  std::vector<std::int64_t> loads = graph.weights.combined;
  if (dimensions > 1) {
    loads.assign(own.rows() * dimensions, 0);
    for (node_id node = 0; node < own.rows(); ++node) {
      graph.weights.for_each_load(node, [&](const node_load& load) {
        loads[node * dimensions + load.constraint % dimensions] += load.amount * constraints[load.constraint].scale;
      });
    }
  }
  small_graph whole{dimensions, {}, concatenate(group, graph.weights.combined), concatenate(group, loads)};
  for (const std::size_t degree : concatenate(group, degrees))
    whole.arcs.offsets.push_back(whole.arcs.offsets.back() + degree);
  whole.arcs.targets = concatenate(group, own.targets);
  whole.arcs.weights = concatenate(group, own.weights);
  return whole;
}

/// At each depth every block is bisected a fixed number of times, and the best attempt is kept. The attempts are shared
/// among the members and their threads.
class recursive_bisection {
 public:
  struct settings {
    part_id parts = 0;
    load_vector part_limits{};
    std::size_t attempts = 1;
    std::uint64_t seed = 0;
  };

  recursive_bisection(process_group& group, workspace& work, const settings& given)
      : group_{group}, work_{work}, settings_{given} {}

  /// Collective. Returns the partition of every node.
  std::vector<part_id> run(small_graph whole) {
    std::vector<part_id> parts(whole.nodes());
    std::vector<block> blocks(1);
    blocks[0] = {std::move(whole), std::vector<node_id>(parts.size()), 0, settings_.parts};
    std::iota(blocks[0].ids.begin(), blocks[0].ids.end(), 0);
    for (std::uint64_t depth = 0; !blocks.empty(); ++depth) {
      auto sides = bisect_all(blocks, derive_seed(settings_.seed, depth));
      std::vector<block> halves;
      for (std::size_t at = 0; at < blocks.size(); ++at) {
        give_each_part_a_node(blocks[at], sides[at]);
        for (const std::uint8_t side : {std::uint8_t{0}, std::uint8_t{1}}) {
          block half = extract(blocks[at], sides[at], side);
          for (const node_id id : half.ids) parts[id] = half.first_part;
          if (half.parts > 1 && half.ids.size() > 1) halves.push_back(std::move(half));
        }
      }
      blocks = std::move(halves);
    }
    return parts;
  }

 private:
  /// A subgraph that is still to be divided among some consecutive partitions.
  struct block {
    small_graph graph;
    std::vector<node_id> ids;
    part_id first_part = 0, parts = 0;

    part_id parts_of(int side) const { return side == 0 ? parts / 2 : parts - parts / 2; }
  };

  /// Spreads the block's slack evenly over the bisections that are still to come.
  bisection_goal goal_of(const block& whole) const {
    const load_vector totals = whole.graph.total_loads();
    const std::int64_t divisor = std::int64_t{whole.parts} * std::bit_width(whole.parts - 1);
    const auto share = [&](std::int64_t amount, int side, std::int64_t of) {
      return amount / of * whole.parts_of(side) + amount % of * whole.parts_of(side) / of;
    };
    bisection_goal goal;
    for (std::size_t at = 0; at < whole.graph.dimensions; ++at) {
      const std::int64_t slack = std::max<std::int64_t>(0, settings_.part_limits[at] * whole.parts - totals[at]);
      goal.targets[0][at] = share(totals[at], 0, whole.parts);
      goal.targets[1][at] = totals[at] - goal.targets[0][at];
      for (const int side : {0, 1}) goal.limits[side][at] = goal.targets[side][at] + share(slack, side, divisor);
    }
    return goal;
  }

  std::vector<std::vector<std::uint8_t>> bisect_all(const std::vector<block>& blocks, std::uint64_t seed) {
    const std::size_t attempts = std::max<std::size_t>(settings_.attempts, blocks.size() == 1 ? 2 : 1);
    const std::size_t tasks = blocks.size() * attempts, members = group_.size(), rank = group_.rank();
    std::vector<bisection> own((tasks + members - 1 - rank) / members);
    work_.team().for_ranges(own.size(), 1, [&](std::size_t thread, std::size_t first, std::size_t end) {
      for (std::size_t at = first; at < end; ++at) {
        const std::size_t task = at * members + rank;
        const block& whole = blocks[task / attempts];
        own[at] = bisect(whole.graph, goal_of(whole), derive_seed(seed, task), work_.table(thread));
      }
    });
    std::vector<bisection_score> own_scores(own.size());
    std::ranges::transform(own, own_scores.begin(), &bisection::score);
    ragged<bisection_score> scores;
    group_.allgather_uneven(own_scores, scores);

    std::vector<std::size_t> winners;
    std::vector<std::uint8_t> own_sides;
    for (std::size_t first = 0; first < tasks; first += attempts) {
      std::size_t best = first;
      for (std::size_t task = first + 1; task < first + attempts; ++task) {
        if (scores[task % members][task / members] < scores[best % members][best / members]) best = task;
      }
      winners.push_back(best % members);
      if (best % members != rank) continue;
      own_sides.insert(own_sides.end(), own[best / members].sides.begin(), own[best / members].sides.end());
    }
    ragged<std::uint8_t> all_sides;
    group_.allgather_uneven(own_sides, all_sides);
    std::vector<std::vector<std::uint8_t>> sides;
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      const std::uint8_t* const first = all_sides.values.data() + all_sides.offsets[winners[at]];
      sides.emplace_back(first, first + blocks[at].ids.size());
      all_sides.offsets[winners[at]] += blocks[at].ids.size();
    }
    return sides;
  }

  /// Heavy nodes can leave one side with fewer nodes than partitions, while the other has some to spare.
  static void give_each_part_a_node(const block& whole, std::vector<std::uint8_t>& sides) {
    const std::int64_t ones = std::ranges::count(sides, 1);
    std::array<std::int64_t, 2> spare{std::ssize(sides) - ones - whole.parts_of(0), ones - whole.parts_of(1)};
    for (std::uint8_t& side : sides) {
      if (spare[side] <= 0 || spare[side ^ 1] >= 0) continue;
      --spare[side];
      ++spare[side ^= 1];
    }
  }

  static block extract(const block& whole, const std::vector<std::uint8_t>& sides, std::uint8_t side) {
    block half{.graph = {.dimensions = whole.graph.dimensions},
               .first_part = whole.first_part + side * whole.parts_of(0),
               .parts = whole.parts_of(side)};
    std::vector<node_id> numbers(sides.size());
    for (node_id node = 0; node < sides.size(); ++node) {
      numbers[node] = static_cast<node_id>(half.ids.size());
      if (sides[node] == side) half.ids.push_back(whole.ids[node]);
    }
    for (node_id node = 0; node < sides.size() && half.parts > 1; ++node) {
      if (sides[node] != side) continue;
      half.graph.weights.push_back(whole.graph.weights[node]);
      std::ranges::copy(whole.graph.loads_of(node), std::back_inserter(half.graph.loads));
      whole.graph.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) {
        if (sides[to] == side) half.graph.arcs.add_arc(numbers[to], weight);
      });
      half.graph.arcs.end_row();
    }
    return half;
  }

  process_group& group_;
  workspace& work_;
  settings settings_;
};

}  // namespace gangway::detail
