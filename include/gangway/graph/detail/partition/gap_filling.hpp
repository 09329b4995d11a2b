// Limits bound only the largest partition, but DGL also fails on one that lacks a node type.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/graph/detail/partition/part_loads.hpp>

namespace gangway::detail {

/// Moves a node of low degree into each partition that has nothing of a constraint, if another can spare one and no
/// limit is exceeded by it.
class gap_filler {
 public:
  /// `parts` are those of the owned nodes, and `loads` is their sum over all members.
  gap_filler(const level& graph, std::vector<part_id>& parts, part_loads loads)
      : graph_{graph}, parts_{parts}, loads_{std::move(loads)} {}

  /// Collective.
  void run() {
    for (bool moved = true; moved && find_gaps();) moved = accept(gather(offer()));
  }

 private:
  struct candidate {
    std::size_t constraint = 0, degree = 0;
    node_id id = 0;
    part_id from = 0;
    std::size_t first_load = 0, load_count = 0;

    bool operator<(const candidate& other) const {
      return std::tie(constraint, degree, id) < std::tie(other.constraint, other.degree, other.id);
    }
  };

  bool find_gaps() {
    gaps_.assign(loads_.constraints().size(), {});
    for (std::size_t which = 0; which < gaps_.size(); ++which) {
      if (loads_.constraints()[which].total < loads_.parts()) continue;
      for (part_id part = 0; part < loads_.parts(); ++part) {
        if (loads_.amount(part, which) == 0) gaps_[which].push_back(part);
      }
    }
    return std::ranges::any_of(gaps_, [](const auto& parts) { return !parts.empty(); });
  }

  /// Sorts them, and keeps a few for each gap. The cheapest of all members are then among each member's cheapest.
  void keep_cheapest(std::vector<candidate>& candidates) const {
    std::sort(candidates.begin(), candidates.end());
    std::vector<std::size_t> seen(gaps_.size());
    std::size_t kept = 0;
    for (const candidate& each : candidates) {
      if (seen[each.constraint]++ < 4 * gaps_[each.constraint].size()) candidates[kept++] = each;
    }
    candidates.resize(kept);
  }

  bool can_spare(part_id part, const node_load& load) const {
    return loads_.amount(part, load.constraint) > load.amount;
  }

  std::vector<candidate> offer() const {
    std::vector<candidate> own;
    for (node_id node = 0; node < graph_.nodes.owned(); ++node) {
      bool spare = true;
      graph_.weights.for_each_load(node,
                                   [&](const node_load& load) { spare = spare && can_spare(parts_[node], load); });
      graph_.weights.for_each_load(node, [&](const node_load& load) {
        if (!spare || gaps_[load.constraint].empty()) return;
        own.push_back({load.constraint, graph_.arcs.degree(node), graph_.nodes.first() + node, parts_[node]});
      });
    }
    keep_cheapest(own);
    return own;
  }

  std::vector<candidate> gather(std::vector<candidate> own) {
    std::vector<node_load> own_loads;
    for (candidate& each : own) {
      graph_.weights.for_each_load(each.id - graph_.nodes.first(), [&](const node_load& load) {
        own_loads.push_back(load);
        ++each.load_count;
      });
    }
    auto all = concatenate(graph_.group(), own);
    gathered_loads_ = concatenate(graph_.group(), own_loads);
    std::size_t next = 0;
    for (candidate& each : all) each.first_load = std::exchange(next, next + each.load_count);
    keep_cheapest(all);
    return all;
  }

  /// Returns whether any node has moved. A node may be offered for several constraints, but moves once.
  bool accept(const std::vector<candidate>& candidates) {
    std::set<node_id> moved;
    for (const candidate& each : candidates) {
      const auto loads = std::span{gathered_loads_}.subspan(each.first_load, each.load_count);
      if (!std::ranges::all_of(loads, [&](const node_load& load) { return can_spare(each.from, load); })) continue;
      const auto to = std::ranges::find_if(gaps_[each.constraint], [&](part_id part) {
        return loads_.amount(part, each.constraint) == 0 && loads_.burden(part, loads) == 0;
      });
      if (to == gaps_[each.constraint].end() || !moved.insert(each.id).second) continue;
      loads_.move(loads, each.from, *to);
      if (const node_id node = each.id - graph_.nodes.first(); node < graph_.nodes.owned()) parts_[node] = *to;
    }
    return !moved.empty();
  }

  const level& graph_;
  std::vector<part_id>& parts_;
  part_loads loads_;
  std::vector<std::vector<part_id>> gaps_;  ///< For each constraint, the partitions that have nothing of it.
  std::vector<node_load> gathered_loads_;
};

}  // namespace gangway::detail
