#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/node_classes.hpp>

namespace gangway::detail::placing {

/// Exhaustive search for the best arrangement, skipping those that only swap identical bundles or identical nodes. It
/// starts with first fit, most constrained bundle first. A node is *open* once it has a bundle of the group.
class branch_and_bound {
 public:
  /// Minimizes the number of nodes used, or maximizes it if `wants_most`. Stops early on reaching `ideal`.
  branch_and_bound(placement_problem& problem, bool wants_most, std::size_t ideal);

  /// Applies the best arrangement to the problem. False if it found none.
  bool run();

  /// After a failure: the bundle class at the deepest point that the search reached.
  const placement_problem::bundle_class& blocking_class() const { return *queue_[max_depth_]; }

 private:
  struct open_node {
    std::size_t node;
    std::size_t node_class;
  };

  /// The placement of one bundle on the current search path.
  struct move {
    std::size_t choice;       ///< An open node's position, or the number of open nodes plus a new node's class.
    std::size_t position;     ///< In `open_`.
    std::size_t first_class;  ///< The next identical bundle may not open a node of an earlier class.
    bool has_opened;
  };

  /// Totals of one resource, for the bound.
  struct resource_sums {
    wide_units needed = 0, open = 0, unopened = 0;
    units largest = 0;
  };

  /// Fills the queue: bundles with the fewest eligible nodes first, and among those the largest.
  void order_bundles();

  units usable(std::size_t node, std::size_t resource) const;

  void count_open(std::size_t node, int sign);

  /// How many more nodes a better arrangement may open. Negative if it has too many already.
  std::ptrdiff_t may_open() const;

  /// The bound: false if the current path cannot beat the best arrangement.
  bool is_promising() const;

  bool equals_previous_node(std::size_t position) const;

  /// Places the next bundle at its first feasible choice from `from` on. Identical bundles choose in ascending order.
  bool advance(std::size_t from);

  void apply(const move& next);

  /// Undoes the last move, and returns its choice.
  std::size_t backtrack();

  /// Records a complete arrangement. True if it is optimal.
  bool record_solution();

  placement_problem& problem_;
  bool wants_most_;
  std::size_t ideal_;
  std::vector<node_class> node_classes_;
  std::vector<resource_sums> sums_;
  std::vector<const placement_problem::bundle_class*> queue_;  ///< One entry for each bundle.
  std::vector<open_node> open_;
  std::vector<move> path_;
  std::vector<std::size_t> best_;  ///< The node of each entry of the queue.
  std::ptrdiff_t best_nodes_ = 0;
  std::size_t max_depth_ = 0;
  std::int64_t tries_ = 0;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/branch_and_bound.ipp>
#endif
