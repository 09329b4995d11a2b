#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gangway/graph/detail/distributed/adjacency.hpp>

namespace gangway::detail {

/// A bisection balances at most this many quantities. Constraint i counts towards dimension i modulo this.
inline constexpr std::size_t max_dimensions = 8;

/// A scaled amount in each dimension.
using load_vector = std::array<std::int64_t, max_dimensions>;

/// A graph that one member holds whole.
struct small_graph {
  std::size_t dimensions = 1;
  adjacency arcs;
  std::vector<std::int64_t> weights;  ///< Combined.
  std::vector<std::int64_t> loads;    ///< `dimensions` for each node.

  node_id nodes() const { return arcs.rows(); }
  std::span<const std::int64_t> loads_of(node_id node) const { return {&loads[node * dimensions], dimensions}; }

  load_vector total_loads() const {
    load_vector totals{};
    for (node_id node = 0; node < nodes(); ++node) {
      for (std::size_t at = 0; at < dimensions; ++at) totals[at] += loads_of(node)[at];
    }
    return totals;
  }
};

}  // namespace gangway::detail
