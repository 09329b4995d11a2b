#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/graph/detail/distributed/node_split.hpp>

namespace gangway::detail {

/// The arcs of some nodes, in compressed rows. An undirected edge is an arc at each of its ends.
struct adjacency {
  std::vector<std::size_t> offsets{0};
  std::vector<node_id> targets;
  std::vector<std::uint32_t> weights;  ///< Empty if all are 1.
  bool outgrows_cache = false;         ///< An array with a value for each known node is too large for the cache.

  node_id rows() const { return static_cast<node_id>(offsets.size() - 1); }
  std::size_t degree(node_id node) const { return offsets[node + 1] - offsets[node]; }
  std::span<const node_id> neighbors(node_id node) const { return {targets.data() + offsets[node], degree(node)}; }

  /// Calls `visit(target, weight)` for each arc of a node.
  template <class Visit>
  [[gnu::always_inline]] void for_each_arc(node_id node, Visit visit) const {
    const node_id* const to = targets.data();
    const std::size_t end = offsets[node + 1];
    if (weights.empty()) {
      for (std::size_t arc = offsets[node]; arc < end; ++arc) visit(to[arc], std::int64_t{1});
    } else {
      const std::uint32_t* const weight = weights.data();
      for (std::size_t arc = offsets[node]; arc < end; ++arc) visit(to[arc], std::int64_t{weight[arc]});
    }
  }

  /// Adds an arc to the row that `end_row` will finish. A weight that is too large becomes the largest.
  void add_arc(node_id target, std::int64_t weight) {
    targets.push_back(target);
    weights.push_back(static_cast<std::uint32_t>(std::min<std::int64_t>(weight, UINT32_MAX)));
  }

  void end_row() { offsets.push_back(targets.size()); }

  /// Orders each row by target, and then by weight.
  void sort_rows() {
    std::vector<std::pair<node_id, std::uint32_t>> row;
    for (node_id node = 0; node < rows(); ++node) {
      const std::size_t first = offsets[node], end = offsets[node + 1];
      if (weights.empty()) {
        std::sort(targets.data() + first, targets.data() + end);
        continue;
      }
      row.clear();
      for (std::size_t arc = first; arc < end; ++arc) row.emplace_back(targets[arc], weights[arc]);
      std::ranges::sort(row);
      for (std::size_t arc = first; arc < end; ++arc) std::tie(targets[arc], weights[arc]) = row[arc - first];
    }
  }

  /// Asks for `values` at a node's targets. The processor overlaps those reads by itself only in long rows.
  template <class... Value>
  [[gnu::always_inline]] void prefetch_targets(node_id node, const Value*... values) const {
    // A fixed number of reads spares a mispredicted branch, which costs more than a read from the cache.
    const std::size_t count = outgrows_cache ? std::min<std::size_t>(degree(node), 64) : degree(node) > 4 ? 16 : 4;
    const std::size_t end = std::min(offsets[node] + count, targets.size());
    for (std::size_t arc = offsets[node]; arc < end; ++arc) (__builtin_prefetch(values + targets[arc]), ...);
  }

  /// Call it at each node of a pass over all rows that reads `values` at the targets.
  template <class Value>
  [[gnu::always_inline]] void prefetch_after(node_id node, const Value* values) const {
    if (outgrows_cache && node + 2 < rows()) prefetch_targets(node + 2, values);
  }

  /// The same at each position of a pass over `nodes`, which the processor cannot foresee.
  template <class... Value>
  [[gnu::always_inline]] void prefetch(std::span<const node_id> nodes, std::size_t at, const Value*... values) const {
    if (at + 12 >= nodes.size()) return;
    __builtin_prefetch(&offsets[nodes[at + 12]]);
    for (std::size_t line = 0; line < (outgrows_cache ? 3 : 1); ++line) {
      const std::size_t later = std::min(offsets[nodes[at + 7]] + 16 * line, targets.size());
      __builtin_prefetch(targets.data() + later);
      if (!weights.empty()) __builtin_prefetch(weights.data() + later);
    }
    prefetch_targets(nodes[at + 3], values...);
  }
};

}  // namespace gangway::detail
