// Coarsening's first half: size-limited label propagation decides which nodes become one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <tuple>
#include <vector>

#include <gangway/graph/detail/partition/cluster_table.hpp>
#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// Maps a level's nodes to those of the next coarser one.
struct clustering {
  std::vector<node_id> coarse_ids;  ///< Of the owned nodes.
  node_id count = 0;
};

/// Each node has one turn, in which it may leave the cluster that it began for a neighbor's. More turns gave no better
/// cuts.
class label_propagation {
 public:
  label_propagation(const level& graph, workspace& work, std::int64_t max_weight, std::uint64_t seed)
      : graph_{graph},
        work_{work},
        max_weight_{max_weight},
        seed_{seed},
        table_{graph},
        slots_{large_vector<node_id>(graph.nodes.known())} {
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  /// Collective. Call it once. Returns the cluster of each owned node, by the ID of the node that it began as.
  std::vector<node_id> run() {
    const auto rounds = schedule();
    std::array<std::uint64_t, round_count> sizes{};
    std::ranges::transform(rounds, sizes.begin(), [](const auto& nodes) { return nodes.size(); });
    group().allreduce(sizes, sum);
    for (std::size_t round = 0; round < round_count; ++round) {
      if (sizes[round] > 0) run_round(rounds[round]);
    }
    std::vector<node_id> clusters(graph_.nodes.owned());
    for (node_id node = 0; node < clusters.size(); ++node) clusters[node] = table_.id(slots_[node]);
    group_single_nodes(clusters);
    return clusters;
  }

 private:
  static constexpr std::size_t degree_classes = 4, rounds_per_class = 4,
                               round_count = degree_classes * rounds_per_class;

  struct choice {
    node_id slot = no_node;
    std::uint32_t rating = 0;  ///< The bits of a positive float, which sort as it does.
  };

  struct request {
    node_id cluster = 0;
    node_id node = 0;
    std::int64_t weight = 0;
    std::uint32_t rating = 0;
  };

  process_group& group() const { return graph_.group(); }
  std::int64_t weight_of(node_id node) const { return graph_.weights.combined[node]; }
  bool is_single(node_id node) const { return table_.weight(slots_[node]) == weight_of(node); }
  int owner_of(node_id cluster) const { return graph_.nodes.split().owner(cluster); }

  /// The nodes of each round. Those of low degree go first, so that they gather around hubs before those merge.
  std::array<std::vector<node_id>, round_count> schedule() const {
    const std::uint64_t mean = 1 + graph_.total_arcs / graph_.total_nodes();
    std::array<std::vector<node_id>, round_count> rounds;
    for (node_id node = 0; node < graph_.nodes.owned(); ++node) {
      const std::size_t degree = graph_.arcs.degree(node);
      if (degree == 0) continue;
      const std::size_t rank = 4 * degree <= mean ? 0 : 2 * degree <= 3 * mean ? 1 : degree <= 6 * mean ? 2 : 3;
      rounds[rank * rounds_per_class + shuffle_id(graph_.nodes.first() + node, seed_) % rounds_per_class].push_back(
          node);
    }
    return rounds;
  }

  /// The best cluster for a node among those that weigh at most `limit` with it. It may be the node's own.
  choice choose(node_id node, std::int64_t limit, weight_table& sums) const {
    sums.prepare(graph_.arcs.degree(node), table_.slots());
    const node_id* const slots = slots_.data();
    graph_.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) { sums.add(slots[to], weight); });
    const node_id own = slots[node];
    const std::uint64_t tie_seed = (seed_ >> 32) + graph_.nodes.first() + node;
    const std::int64_t own_weight = weight_of(node);
    // The best is the largest key, which takes no branch to find. It orders by rating, and then by a hash.
    std::uint64_t best_key = 0;
    node_id best = no_node;
    sums.drain([&](node_id slot, std::int64_t connection) __attribute__((always_inline)) {
      const std::int64_t merged = table_.weight(slot) + (slot == own ? 0 : own_weight);
      const auto strength = static_cast<float>(connection);
      const auto rating = std::bit_cast<std::uint32_t>(strength * strength / static_cast<float>(by_size_ ? merged : 1));
      const std::uint64_t key = (std::uint64_t{rating + 1} << 32 | shuffle_id(table_.id(slot), tie_seed)) &
                                -(std::uint64_t{merged <= limit} | std::uint64_t{slot == own});
      best ^= (best ^ slot) & -node_id{key > best_key};
      best_key = std::max(best_key, key);
    });
    return {best, static_cast<std::uint32_t>(best_key >> 32)};
  }

  void run_round(const std::vector<node_id>& nodes) {
    std::vector<choice> choices(nodes.size());
    const auto visit = [&](std::size_t at, weight_table& sums) {
      if (graph_.arcs.outgrows_cache && at + 1 < nodes.size()) {
        for (const node_id to : graph_.arcs.neighbors(nodes[at + 1]) | std::views::take(64))
          __builtin_prefetch(table_.entries() + slots_[to]);
      }
      choices[at] = choose(nodes[at], max_weight_, sums);
    };
    work_.for_each_node(graph_.arcs, nodes, visit, slots_.data());
    outbox<request> requests{group()};
    requests.reserve(nodes.size());
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      const node_id node = nodes[at], slot = choices[at].slot;
      if (slot == no_node || slot == node) continue;
      const node_id cluster = table_.id(slot);
      requests.add(owner_of(cluster), {cluster, graph_.nodes.first() + node, weight_of(node), choices[at].rating});
      leaving_[node] = is_single(node);
    }
    const auto moves = admit(requests.deliver());
    for (const node_id node : nodes) leaving_[node] = false;

    for (const auto& [node, cluster] : moves) {
      slots_[node] = table_.slot_of(cluster);
      table_.add_weight(node, -weight_of(node));
    }
    for (const auto& [ghost, cluster] : graph_.nodes.publish(moves)) slots_[ghost] = table_.slot_of(cluster);
    table_.synchronize();
  }

  /// Collective. Decides on the requests for owned clusters, and returns the owned nodes that may move.
  std::vector<node_update<node_id>> admit(std::vector<request> requests) {
    const node_id first = graph_.nodes.first();
    // Two single nodes that chose each other would only swap their labels.
    std::erase_if(requests, [&](const request& asked) { return leaving_[asked.cluster - first]; });
    for (const request& asked : requests) table_.add_weight(asked.cluster - first, asked.weight);
    outbox<node_update<node_id>> admitted{group()};
    admitted.reserve(requests.size());
    std::vector<request> contested;
    for (const request& asked : requests) {
      if (table_.weight(asked.cluster - first) > max_weight_) {
        contested.push_back(asked);
      } else {
        admitted.add(owner_of(asked.node), {asked.node, asked.cluster});
      }
    }
    for (const request& asked : contested) table_.add_weight(asked.cluster - first, -asked.weight);
    std::ranges::sort(contested, {}, [](const request& asked) { return std::pair{~asked.rating, asked.node}; });
    for (const request& asked : contested) {
      if (table_.weight(asked.cluster - first) + asked.weight > max_weight_) continue;
      table_.add_weight(asked.cluster - first, asked.weight);
      admitted.add(owner_of(asked.node), {asked.node, asked.cluster});
    }
    auto moves = admitted.deliver();
    for (auto& move : moves) move.node -= first;
    return moves;
  }

  /// Collective. Groups single nodes that would join the same full cluster, and isolated nodes. Otherwise a graph with
  /// hubs or many components would stop shrinking.
  void group_single_nodes(std::vector<node_id>& clusters) {
    std::vector<node_id> singles;
    for (node_id node = 0; node < clusters.size(); ++node) {
      if (is_single(node) && 2 * weight_of(node) <= max_weight_) singles.push_back(node);
    }
    if (reduced(group(), std::uint64_t{singles.size()}, sum) <= graph_.total_nodes() / 8) return;
    struct single {
      node_id favorite, node, cluster;
      bool isolated;
      std::int64_t weight;
    };
    std::vector<single> own(singles.size());
    work_.for_each_node(graph_.arcs, singles, [&](std::size_t at, weight_table& sums) {
      const node_id node = singles[at], id = graph_.nodes.first() + node, slot = choose(node, INT64_MAX, sums).slot;
      own[at] = {slot == no_node ? id & ~0xffffU : table_.id(slot), id, clusters[node], slot == no_node,
                 weight_of(node)};
    });
    outbox<single> out{group()};
    for (const single& each : own) out.add(owner_of(each.favorite), each);
    auto arrived = out.deliver();
    std::ranges::sort(arrived, {},
                      [](const single& each) { return std::tuple{each.favorite, each.isolated, each.node}; });
    outbox<node_update<node_id>> joined{group()};
    single* leader = nullptr;
    for (single& each : arrived) {
      if (leader != nullptr && leader->favorite == each.favorite && leader->isolated == each.isolated &&
          leader->weight + each.weight <= max_weight_) {
        leader->weight += each.weight;
        joined.add(owner_of(each.node), {each.node, leader->cluster});
      } else {
        leader = &each;
      }
    }
    for (const auto& [node, cluster] : joined.deliver()) clusters[node - graph_.nodes.first()] = cluster;
  }

  const level& graph_;
  workspace& work_;
  std::int64_t max_weight_;
  std::uint64_t seed_;
  /// In a sparse graph light clusters are preferred, which keeps their sizes even. A dense one must shrink quickly.
  bool by_size_ = graph_.total_arcs / graph_.total_nodes() < 16;
  cluster_table table_;
  std::vector<node_id> slots_;  ///< The cluster of each known node.
  std::vector<bool> leaving_ =
      std::vector<bool>(graph_.nodes.owned());  ///< Single nodes that ask to move in this round.
};

/// Collective. Numbers the clusters that have nodes, in the order of their IDs.
inline clustering number_clusters(const level& graph, std::vector<node_id> clusters) {
  process_group& group = graph.group();
  const halo used{group, graph.nodes.split(), clusters};
  std::vector<node_id> numbers(used.owned());
  for (const node_id cluster : clusters) {
    if (cluster < used.owned()) numbers[cluster] = 1;
  }
  for (node_id cluster = 0; cluster < used.owned(); ++cluster)
    numbers[cluster] |= node_id{used.readers()[cluster] != 0};
  const node_id own_count = std::reduce(numbers.begin(), numbers.end());
  node_id end = own_count;
  group.scan(end, sum);
  std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), end - own_count);
  numbers = used.with_ghosts(std::move(numbers));
  for (node_id& cluster : clusters) cluster = numbers[cluster];
  return {std::move(clusters), reduced(group, end, max)};
}

}  // namespace gangway::detail
