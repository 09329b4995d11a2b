#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// A node's global ID, or its local number on one member.
using node_id = std::uint32_t;
inline constexpr node_id no_node = UINT32_MAX;

/// Gives each member a range of consecutive nodes.
struct node_split {
  std::vector<node_id> firsts;  ///< Of each rank, and then the number of nodes.

  static node_split even(node_id nodes, int members) {
    node_split split;
    for (int rank = 0; rank <= members; ++rank) {
      split.firsts.push_back(static_cast<node_id>(std::uint64_t{nodes} * rank / members));
    }
    return split;
  }

  node_id nodes() const { return firsts.back(); }
  node_id count(int rank) const { return firsts[rank + 1] - firsts[rank]; }

  /// It has no branch that depends on `node`, since owners come in no order.
  int owner(node_id node) const {
    std::size_t rank = 0;
    for (std::size_t left = firsts.size() - 1; left > 1; left -= left / 2) {
      rank += firsts[rank + left / 2] <= node ? left / 2 : 0;
    }
    return static_cast<int>(rank);
  }
};

/// Counts arcs by ranges of nodes, to find a split that gives all members about the same work.
class arc_histogram {
 public:
  arc_histogram(node_id nodes, int members) : nodes_{nodes} {
    while (nodes >> shift_ > 256U * members) ++shift_;
    arcs_.resize((nodes >> shift_) + 1);
  }

  void add(node_id node, std::uint64_t arcs) { arcs_[node >> shift_] += arcs; }

  /// Collective. Call it once.
  node_split split(process_group& group) {
    constexpr std::uint64_t arcs_per_node = 8;  // What a node costs apart from its arcs.
    group.allreduce(arcs_, sum);
    const std::uint64_t total = std::reduce(arcs_.begin(), arcs_.end()) + arcs_per_node * nodes_;
    node_split found{{0}};
    std::uint64_t work = 0, end = 0;
    std::size_t bucket = 0;
    for (int rank = 1; rank < group.size(); ++rank) {
      for (; bucket < arcs_.size() && work < total / group.size() * rank; ++bucket) {
        work += arcs_[bucket] + (arcs_per_node << shift_);
        end += std::uint64_t{1} << shift_;
      }
      found.firsts.push_back(static_cast<node_id>(std::min<std::uint64_t>(end, nodes_)));
    }
    found.firsts.push_back(nodes_);
    return found;
  }

  /// After `split`: at least as many arcs as the nodes from `first` up to `end` have on all members.
  std::uint64_t arcs_between(node_id first, node_id end) const {
    return std::reduce(arcs_.begin() + (first >> shift_), arcs_.begin() + (end >> shift_) + 1);
  }

 private:
  node_id nodes_;
  int shift_ = 0;
  std::vector<std::uint64_t> arcs_;
};

}  // namespace gangway::detail
