#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

/// The quality of a partitioning. An edge belongs to the partition of its destination, as in DGL.
struct cut_report {
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  std::int64_t cut_edges = 0;   ///< Edges whose ends lie in different partitions.
  std::int64_t cut_weight = 0;  ///< Their total weight, which `gpmetis` calls the edge cut.
  std::vector<std::int64_t> nodes_per_part;
  std::vector<std::int64_t> edges_per_part;
  std::vector<std::vector<std::int64_t>> edges_per_type_and_part;
  /// For each column of the nodes' weights, its total in each partition. Empty if the dataset has no node weights.
  std::vector<std::vector<std::int64_t>> node_weight_per_part;
  simd kernel{};  ///< The SIMD kernel with which this member searched ID ranges.

  // The next three are counted only with `cut_options::halos`.

  /// For each partition, the number of nodes in other partitions that have an edge into it.
  std::vector<std::int64_t> halo_nodes_per_part;
  /// The total size of all halo nodes: what is sent when each partition fetches its halo once.
  std::int64_t communication_volume = 0;
  /// The volume of a random partitioning into as many parts. Above 65,536 nodes it is estimated from a sample.
  std::int64_t random_communication_volume = 0;

  double cut_fraction() const { return edges == 0 ? 0 : static_cast<double>(cut_edges) / static_cast<double>(edges); }

  /// The size of the largest partition divided by the mean size; 1 is perfect.
  double node_balance() const { return balance(nodes_per_part, nodes); }
  double edge_balance() const { return balance(edges_per_part, edges); }
  /// The same for each column of the nodes' weights. This is the balance that `gpmetis` reports.
  std::vector<double> node_weight_balance() const;

 private:
  static double balance(std::span<const std::int64_t> sizes, std::int64_t total) {
    if (total == 0) return 1;
    return static_cast<double>(std::ranges::max(sizes)) * static_cast<double>(sizes.size()) /
           static_cast<double>(total);
  }
};

/// The report as one JSON object on one line, as `gangway cut --json` prints it. docs/command.md lists the fields.
std::string to_json(const dataset& graph, const cut_report& cut);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/cut_report.ipp>
#endif
