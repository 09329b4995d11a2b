#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// Collective. Keeps about `wanted` arcs on all members together, and returns how many. The edges between communities
/// hardly merge, so without this each level would cost as much as the one before. An edge matters by its share of the
/// weight at its lighter end, which spares the sparse regions of a graph.
inline std::uint64_t thin_arcs(const halo& nodes, adjacency& arcs, std::uint64_t wanted, std::uint64_t seed) {
  const auto total = [&] { return reduced(nodes.group(), std::uint64_t{arcs.targets.size()}, sum); };
  if (const std::uint64_t all = total(); all <= wanted) return all;
  auto strengths = large_vector<float>(nodes.known());
  for (node_id node = 0; node < arcs.rows(); ++node) {
    std::int64_t all = 1;
    arcs.for_each_arc(node, [&](node_id /*to*/, std::int64_t weight) { all += weight; });
    strengths[node] = static_cast<float>(all);
  }
  nodes.exchange(std::span{strengths});
  // A share's class is the start of its float: its order of magnitude, in steps of an eighth.
  const auto class_of = [&](node_id from, std::size_t arc) {
    const float share = static_cast<float>(arcs.weights[arc]) / std::min(strengths[from], strengths[arcs.targets[arc]]);
    return std::bit_cast<std::uint32_t>(share) >> 20;
  };
  std::vector<std::uint64_t> counts(1 << 11);
  for (node_id node = 0; node < arcs.rows(); ++node) {
    arcs.prefetch_after(node, strengths.data());
    for (std::size_t arc = arcs.offsets[node]; arc < arcs.offsets[node + 1]; ++arc) ++counts[class_of(node, arc)];
  }
  nodes.group().allreduce(counts, sum);
  std::size_t last = counts.size() - 1;
  for (; counts[last] <= wanted; --last) wanted -= counts[last];

  const auto wins_draw = [&](std::uint64_t from, std::uint64_t to) {
    return scale_to_range(counts[last], splitmix64(seed + (std::min(from, to) << 32 | std::max(from, to)))) < wanted;
  };
  std::size_t kept = 0, arc = 0;
  for (node_id node = 0; node < arcs.rows(); ++node) {
    arcs.prefetch_after(node, strengths.data());
    for (; arc < arcs.offsets[node + 1]; ++arc) {
      std::size_t rank = class_of(node, arc);
      if (rank == last && wins_draw(nodes.ids()[node], nodes.ids()[arcs.targets[arc]])) ++rank;
      arcs.targets[kept] = arcs.targets[arc];
      arcs.weights[kept] = arcs.weights[arc];
      kept += rank > last ? 1 : 0;
    }
    arcs.offsets[node + 1] = kept;
  }
  for (auto* values : {&arcs.targets, &arcs.weights}) {
    auto shorter = large_room<std::uint32_t>(kept);
    shorter.assign(values->data(), values->data() + kept);
    *values = std::move(shorter);
  }
  return total();
}

}  // namespace gangway::detail
