#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// A quantity of which each partition should have an equal share.
struct constraint {
  std::int64_t total = 0;
  std::int64_t scale = 1;    ///< Makes the totals of all constraints about equal.
  std::int64_t limit = 0;    ///< The most that a partition should hold.
  std::int64_t allowed = 0;  ///< The limit to fall back on.
};

/// What each partition holds of each constraint. All members have the same.
class part_loads {
 public:
  part_loads(part_id parts, std::vector<constraint> constraints)
      : parts_{parts}, constraints_{std::move(constraints)}, amounts_(parts * constraints_.size()) {}

  part_id parts() const { return parts_; }
  const std::vector<constraint>& constraints() const { return constraints_; }
  std::vector<std::int64_t>& amounts() { return amounts_; }

  std::size_t index(part_id part, std::size_t which) const { return part * constraints_.size() + which; }
  std::int64_t amount(part_id part, std::size_t which) const { return amounts_[index(part, which)]; }

  std::int64_t largest(std::size_t which) const {
    std::int64_t most = 0;
    for (part_id part = 0; part < parts_; ++part) most = std::max(most, amount(part, which));
    return most;
  }

  /// How far a partition is over a limit. It is negative if there is room.
  std::int64_t over(part_id part, std::size_t which) const { return amount(part, which) - constraints_[which].limit; }

  /// The scaled sum of what a partition has over its limits.
  std::int64_t excess(part_id part) const {
    std::int64_t all = 0;
    for (std::size_t which = 0; which < constraints_.size(); ++which) {
      all += std::max<std::int64_t>(0, over(part, which)) * constraints_[which].scale;
    }
    return all;
  }

  std::int64_t excess() const {
    std::int64_t all = 0;
    for (part_id part = 0; part < parts_; ++part) all += excess(part);
    return all;
  }

  /// A copy whose limits are lower by some eighths of their slack.
  part_loads tightened(int eighths) const {
    part_loads copy = *this;
    for (constraint& each : copy.constraints_)
      each.limit -= (each.limit - (each.total + parts_ - 1) / parts_) * eighths / 8;
    return copy;
  }

  /// The number of times that a partition has nothing of a constraint.
  std::int64_t gaps() const { return std::ranges::count(amounts_, 0); }

  /// By how much a partition's excess falls if it loses `loads`.
  std::int64_t relief(part_id part, std::span<const node_load> loads) const {
    std::int64_t all = 0;
    for (const auto& [which, amount] : loads) {
      all += std::clamp<std::int64_t>(over(part, which), 0, amount) * constraints_[which].scale;
    }
    return all;
  }

  /// By how much it rises if it gains them.
  std::int64_t burden(part_id part, std::span<const node_load> loads) const {
    std::int64_t all = 0;
    for (const auto& [which, amount] : loads) {
      all += std::clamp<std::int64_t>(over(part, which) + amount, 0, amount) * constraints_[which].scale;
    }
    return all;
  }

  /// Collective. Adds the loads of all nodes, while the partitions are still empty.
  void add(const level& graph, const std::vector<part_id>& parts) {
    for (node_id node = 0; node < graph.nodes.owned(); ++node) {
      graph.weights.for_each_load(
          node, [&](const node_load& load) { amounts_[index(parts[node], load.constraint)] += load.amount; });
    }
    graph.group().allreduce(amounts_, sum);
  }

  void move(std::span<const node_load> loads, part_id from, part_id to) {
    for (const auto& [which, amount] : loads) {
      amounts_[index(from, which)] -= amount;
      amounts_[index(to, which)] += amount;
    }
  }

 private:
  part_id parts_;
  std::vector<constraint> constraints_;
  std::vector<std::int64_t> amounts_;
};

}  // namespace gangway::detail
