#pragma once

#include <numeric>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/graph/cut_report.hpp>

namespace gangway {

GANGWAY_INLINE std::vector<double> cut_report::node_weight_balance() const {
  std::vector<double> balances;
  balances.reserve(node_weight_per_part.size());
  for (const auto& weights : node_weight_per_part) {
    balances.push_back(balance(weights, std::reduce(weights.begin(), weights.end())));
  }
  return balances;
}

GANGWAY_INLINE std::string to_json(const dataset& graph, const cut_report& cut) {
  detail::json_object all;
  all.add("graph", graph.name).add("partitions", cut.nodes_per_part.size());
  all.add("nodes", cut.nodes).add("edges", cut.edges);
  all.add("cut_edges", cut.cut_edges).add("cut_fraction", cut.cut_fraction());
  all.add("cut_weight", cut.cut_weight);
  if (!cut.halo_nodes_per_part.empty()) {
    all.add("halo_nodes_per_part", cut.halo_nodes_per_part).add("communication_volume", cut.communication_volume);
    all.add("random_communication_volume", cut.random_communication_volume);
  }
  all.add("node_balance", cut.node_balance()).add("edge_balance", cut.edge_balance());
  if (!cut.node_weight_per_part.empty()) {
    all.add("node_weight_balance", cut.node_weight_balance()).add("node_weight_per_part", cut.node_weight_per_part);
  }
  all.add("nodes_per_part", cut.nodes_per_part).add("edges_per_part", cut.edges_per_part);
  all.add("edge_types", detail::json_array(graph.edge_types, &dataset::edge_type::name));
  all.add("edges_per_type_and_part", cut.edges_per_type_and_part).add("kernel", name_of(cut.kernel));
  return all.json;
}

}  // namespace gangway
