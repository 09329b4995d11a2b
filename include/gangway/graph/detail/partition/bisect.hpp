// Multilevel bisection of a small graph, on one thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gangway/graph/detail/partition/contraction.hpp>
#include <gangway/graph/detail/partition/two_way_fm.hpp>

namespace gangway::detail {

/// In random order, each node that is still single joins its best neighboring cluster.
inline clustering cluster_small_graph(const small_graph& graph, std::int64_t max_weight, std::uint64_t seed,
                                      weight_table& sums) {
  const node_id nodes = graph.nodes();
  std::vector<node_id> order(nodes), clusters(nodes);
  for (node_id node = 0; node < nodes; ++node) {
    order[node] = clusters[node] = node;
    std::swap(order[node], order[scale_to_range(node + 1, splitmix64(seed + node))]);
  }
  std::vector<std::int64_t> weights = graph.weights;
  sums.prepare(nodes, nodes);
  node_id last_isolated = no_node;
  for (const node_id node : order) {
    const std::int64_t own = graph.weights[node];
    if (weights[node] != own) continue;
    graph.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) { sums.add(clusters[to], weight); });
    node_id best = no_node;
    float best_rating = -1;
    sums.drain([&](node_id cluster, std::int64_t connection) {
      const auto strength = static_cast<float>(connection);
      const float rating = strength * strength / static_cast<float>(weights[cluster]);
      if (rating <= best_rating || weights[cluster] + own > max_weight) return;
      best = cluster;
      best_rating = rating;
    });
    if (graph.arcs.degree(node) == 0) {
      const bool fits = last_isolated != no_node && weights[last_isolated] + own <= max_weight;
      best = std::exchange(last_isolated, fits ? last_isolated : node);
      if (!fits) continue;
    }
    if (best == no_node) continue;
    clusters[node] = best;
    weights[best] += std::exchange(weights[node], 0);
  }
  node_id count = 0;
  for (node_id node = 0; node < nodes; ++node) order[node] = clusters[node] == node ? count++ : no_node;
  for (node_id& cluster : clusters) cluster = order[cluster];
  return {std::move(clusters), count};
}

inline small_graph contract_small_graph(const small_graph& fine, const clustering& clusters, weight_table& sums) {
  const positions_by_key members{clusters.coarse_ids, clusters.count};
  small_graph coarse{.dimensions = fine.dimensions,
                     .weights = std::vector<std::int64_t>(clusters.count),
                     .loads = std::vector<std::int64_t>(clusters.count * fine.dimensions)};
  coarse.arcs.targets.reserve(fine.arcs.targets.size());
  coarse.arcs.weights.reserve(fine.arcs.targets.size());
  sums.prepare(clusters.count, clusters.count);
  for (node_id cluster = 0; cluster < clusters.count; ++cluster) {
    for (const node_id node : members[cluster]) {
      coarse.weights[cluster] += fine.weights[node];
      for (std::size_t at = 0; at < fine.dimensions; ++at)
        coarse.loads[cluster * fine.dimensions + at] += fine.loads_of(node)[at];
      fine.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) { sums.add(clusters.coarse_ids[to], weight); });
    }
    sums.drain([&](node_id to, std::int64_t weight) {
      if (to != cluster) coarse.arcs.add_arc(to, weight);
    });
    coarse.arcs.end_row();
  }
  return coarse;
}

inline bisection bisect(const small_graph& graph, const bisection_goal& goal, std::uint64_t seed, weight_table& sums) {
  constexpr node_id few_nodes = 40;
  if (graph.nodes() > few_nodes) {
    const std::int64_t total = std::reduce(graph.weights.begin(), graph.weights.end());
    const std::int64_t max_weight = std::min<std::int64_t>(total / 16, 6 * (total / graph.nodes() + 1));
    const clustering clusters = cluster_small_graph(graph, max_weight, splitmix64(seed), sums);
    if (clusters.count < graph.nodes() - graph.nodes() / 8) {
      // A coarse graph cannot be balanced as finely, and would pay in cut for trying.
      bisection_goal loose = goal;
      const std::int64_t wanted = max_weight / 4 / static_cast<std::int64_t>(graph.dimensions);
      loose.common_slack = std::max(goal.common_slack, wanted - (goal.limits[0][0] - goal.targets[0][0]));
      const bisection coarse = bisect(contract_small_graph(graph, clusters, sums), loose, seed + 1, sums);
      std::vector<std::uint8_t> sides(graph.nodes());
      std::ranges::transform(clusters.coarse_ids, sides.begin(), [&](node_id id) { return coarse.sides[id]; });
      return two_way_fm{graph, goal}.refine(std::move(sides));
    }
  }
  two_way_fm search{graph, goal};
  bisection best;
  for (int attempt = 0; attempt < 4; ++attempt) {
    bisection grown = search.grow(attempt % 2 == 0 ? 0 : 1, derive_seed(seed, attempt));
    if (attempt == 0 || grown.score < best.score) best = std::move(grown);
  }
  return best;
}

}  // namespace gangway::detail
