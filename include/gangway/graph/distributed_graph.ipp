#pragma once

#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/distributed/arc_router.hpp>
#include <gangway/graph/distributed_graph.hpp>

namespace gangway {

GANGWAY_INLINE distributed_graph::distributed_graph(process_group& group, const dataset& graph,
                                                    edge_direction direction)
    : distributed_graph{group, detail::read_edge_share(group, graph), direction} {}

GANGWAY_INLINE distributed_graph distributed_graph::from_partitions(process_group& group,
                                                                    const std::filesystem::path& folder,
                                                                    edge_direction direction) {
  return {group, detail::read_dispatched_share(group, folder, direction), direction};
}

GANGWAY_INLINE distributed_graph::distributed_graph(process_group& group, detail::edge_share edges,
                                                    edge_direction direction)
    : nodes_{load(group, std::move(edges), direction)} {}

GANGWAY_INLINE detail::halo distributed_graph::load(process_group& group, detail::edge_share edges,
                                                    edge_direction direction) {
  detail::arc_router router{group, std::move(edges), direction, true};
  arcs_ = router.take_arcs();
  arcs_.sort_rows();
  return {group, router.split(), arcs_.targets};
}

GANGWAY_INLINE std::optional<std::uint32_t> distributed_graph::find(std::int64_t id) const {
  const detail::node_id node = nodes_.find(checked(id));
  return node == detail::no_node ? std::nullopt : std::optional{node};
}

GANGWAY_INLINE int distributed_graph::owner_of(std::int64_t id) const { return nodes_.split().owner(checked(id)); }

GANGWAY_INLINE std::span<const std::uint32_t> distributed_graph::weights(std::uint32_t node) const {
  if (arcs_.weights.empty()) return {};
  return std::span{arcs_.weights}.subspan(arcs_.offsets[node], arcs_.degree(node));
}

GANGWAY_INLINE detail::node_id distributed_graph::checked(std::int64_t id) const {
  if (id >= 0 && id < total_nodes()) return static_cast<detail::node_id>(id);
  detail::fail(errc::out_of_range, "there is no node {} among the {} of the graph", id, total_nodes());
}

GANGWAY_INLINE void distributed_graph::require_size(std::size_t values, std::size_t nodes) {
  if (values == nodes) return;
  detail::fail(errc::invalid_argument, "there are {} values for {} nodes; make local_nodes() of them", values, nodes);
}

}  // namespace gangway
