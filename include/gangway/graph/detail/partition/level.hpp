// What all steps of the multilevel partitioner share.
//
// The result must depend on the graph, the options and the seed alone. So each step is a synchronous round, whose
// choices read only what the round before has left. Ties go by a hash of global IDs, never by the order of arcs, local
// numbers or arrival. Sums are integers. Floats only compare products and quotients, which every processor rounds
// alike.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <gangway/graph/detail/distributed/adjacency.hpp>
#include <gangway/graph/detail/distributed/halo.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/detail/io/huge_pages.hpp>
#include <gangway/graph/detail/partition/thread_team.hpp>
#include <gangway/graph/detail/partition/weight_table.hpp>

namespace gangway::detail {

using part_id = std::uint32_t;

/// A seed for one use of `seed`.
inline std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t use) { return splitmix64(splitmix64(seed) + use); }

/// A pseudo-random permutation of the IDs, so different IDs never tie.
inline std::uint32_t shuffle_id(std::uint32_t id, std::uint64_t seed) {
  id = (id ^ static_cast<std::uint32_t>(seed)) * 0x9e3779b1U;
  id = (id ^ id >> 15) * 0x85ebca6bU;
  return id ^ id >> 13;
}

/// What a node adds to one balance constraint.
struct node_load {
  std::size_t constraint = 0;
  std::int64_t amount = 0;
};

struct node_weights {
  /// One positive number for each node, which combines its loads.
  std::vector<std::int64_t> combined;
  /// Compressed rows of loads. There are no offsets if `combined` is the only constraint.
  std::vector<std::size_t> offsets;
  std::vector<node_load> loads;

  bool has_loads() const { return !offsets.empty(); }

  template <class Visit>
  void for_each_load(node_id node, Visit visit) const {
    if (!has_loads()) return visit(node_load{0, combined[node]});
    for (std::size_t at = offsets[node]; at < offsets[node + 1]; ++at) visit(loads[at]);
  }
};

/// One member's share of a graph in the hierarchy. Its arcs are symmetric, have no loops, and lead to local numbers.
struct level {
  /// Collective. The targets of `own_arcs` are global IDs.
  level(process_group& group, node_split split, adjacency own_arcs, node_weights own_weights)
      : arcs{std::move(own_arcs)},
        nodes{group, std::move(split), arcs.targets},
        weights{std::move(own_weights)},
        total_arcs{reduced(group, std::uint64_t{arcs.targets.size()}, sum)} {
    arcs.outgrows_cache = nodes.known() > 1 << 19;
  }

  adjacency arcs;
  halo nodes;
  node_weights weights;  ///< Of the owned nodes.
  std::uint64_t total_arcs;

  process_group& group() const { return nodes.group(); }
  node_id total_nodes() const { return nodes.split().nodes(); }
};

/// A member's threads, each with a table of its own.
class workspace {
 public:
  explicit workspace(std::size_t threads) : team_{threads}, tables_(team_.size()) {}

  thread_team& team() { return team_; }
  weight_table& table(std::size_t thread = 0) { return tables_[thread]; }

  /// Calls `visit(position, table)` for each of the `nodes`, on all threads. It reads `values` at their neighbors.
  template <class Visit, class... Value>
  void for_each_node(const adjacency& arcs, std::span<const node_id> nodes, Visit visit, const Value*... values) {
    team_.for_ranges(nodes.size(), 512, [&](std::size_t thread, std::size_t first, std::size_t end) {
      for (std::size_t at = first; at < end; ++at) {
        arcs.prefetch(nodes, at, values...);
        visit(at, tables_[thread]);
      }
    });
  }

 private:
  thread_team team_;
  std::vector<weight_table> tables_;
};

}  // namespace gangway::detail
