#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/sharded_state.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/distributed/adjacency.hpp>
#include <gangway/graph/detail/distributed/halo.hpp>
#include <gangway/graph/detail/distributed/node_shards.hpp>
#include <gangway/graph/edge_direction.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {
struct edge_share;
}  // namespace detail

/// A value for each node of a `distributed_graph`, which is part of the commits of the state that it is attached to.
template <class T>
using node_state = sharded_state<std::vector<T>>;

/// One member's share of a graph. A member *owns* a range of the nodes and has their neighbors. Neighbors that others
/// own are its *ghosts*. Local numbers count the owned nodes from 0, and then the ghosts.
///
/// It belongs to one group, so load it again in each generation. Bad input is thrown on all members.
class distributed_graph {
 public:
  /// Collective. The nodes have the dataset's global IDs.
  distributed_graph(process_group& group, const dataset& graph, edge_direction direction = edge_direction::incoming);

  /// Collective. Loads what `dispatch` wrote in the npy format. The nodes have their shuffled IDs. Each member owns
  /// whole partitions, if there are enough, so that it has few ghosts.
  static distributed_graph from_partitions(process_group& group, const std::filesystem::path& folder,
                                           edge_direction direction = edge_direction::incoming);

  std::int64_t total_nodes() const { return nodes_.split().nodes(); }
  std::uint32_t owned_nodes() const { return nodes_.owned(); }

  /// The owned nodes and the ghosts.
  std::uint32_t local_nodes() const { return nodes_.known(); }

  std::int64_t id_of(std::uint32_t node) const { return nodes_.ids()[node]; }

  /// The local number of an ID, if it is owned or a ghost. These two throw `errc::out_of_range` if there is no such ID.
  std::optional<std::uint32_t> find(std::int64_t id) const;
  int owner_of(std::int64_t id) const;

  /// The local numbers of an owned node's neighbors, once for each edge. They are ordered by ID, so a sum over them is
  /// the same in a group of any size.
  std::span<const std::uint32_t> neighbors(std::uint32_t node) const { return arcs_.neighbors(node); }

  /// The `metis_weight` of each of those edges. It is empty if the graph has no weights.
  std::span<const std::uint32_t> weights(std::uint32_t node) const;

  /// Collective. `values` has an entry for each local node. Those of the ghosts become their owners'.
  template <class T>
  void exchange(std::vector<T>& values) const {
    require_size(values.size(), local_nodes());
    nodes_.exchange(std::span{values});
  }

  /// Collective. The other way: an owned node's value becomes `combine(value, copy)` for each ghost of it on another
  /// member, in rank order. The ghosts' values stay as they are.
  template <class T, class Combine>
  void reduce_to_owners(std::vector<T>& values, Combine combine) const {
    require_size(values.size(), local_nodes());
    nodes_.reduce_to_owners(std::span{values}, combine);
  }

  /// Collective. Copies the values of the owned nodes into `state`, for its next commit.
  template <class T>
  void save(const std::vector<T>& values, node_state<T>& state) const {
    require_size(values.size(), local_nodes());
    detail::write_node_shards<T>(nodes_.group(), nodes_.split(), values, state,
                                 [&](int shard) -> auto& { return state.modify(shard); });
  }

  /// Collective. The saved value of each local node, or `initial` for all if none has been saved.
  template <class T>
  std::vector<T> restore(const node_state<T>& state, const std::type_identity_t<T>& initial = {}) const {
    std::size_t saved = 0;
    for (const int shard : state.owned()) saved += state.get(shard).size();
    if (detail::reduced(nodes_.group(), saved, sum) == 0) return std::vector<T>(local_nodes(), initial);
    return nodes_.with_ghosts(detail::read_node_shards<T>(nodes_.group(), nodes_.split(), state,
                                                          [&](int shard) -> auto& { return state.get(shard); }));
  }

 private:
  distributed_graph(process_group& group, detail::edge_share edges, edge_direction direction);

  detail::halo load(process_group& group, detail::edge_share edges, edge_direction direction);
  detail::node_id checked(std::int64_t id) const;
  static void require_size(std::size_t values, std::size_t nodes);

  detail::adjacency arcs_;
  detail::halo nodes_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/distributed_graph.ipp>
#endif
