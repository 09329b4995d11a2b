#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/node_classes.hpp>

namespace gangway::detail::placing {

/// Branch and bound over every arrangement that differs in more than the names of equal bundles and equal nodes. Its
/// first is first fit, the hardest bundles first. A node is *open* once it holds part of the group.
class search {
 public:
  /// It aims for the fewest nodes or the most, and stops early at `ideal`.
  search(puzzle& task, bool wants_most, std::size_t ideal);

  /// Leaves the best arrangement on the puzzle, if it finds any.
  bool run();

  /// After a failure: the piece that no arrangement got past.
  const puzzle::piece& stumbling_block() const { return *queue_[furthest_]; }

 private:
  struct open_node {
    std::size_t node;
    std::size_t shape;
  };

  /// Where one bundle has gone.
  struct move {
    std::size_t choice;       ///< An open node's position, or their number plus the shape of a new one.
    std::size_t position;     ///< Among the open nodes.
    std::size_t first_shape;  ///< The next equal bundle opens none of an earlier shape.
    bool has_opened;
  };

  struct resource_sums {
    wide_units needed = 0, open = 0, unopened = 0;
    units roomiest = 0;
  };

  /// Those with the fewest nodes to choose from go first, and among them the largest.
  void line_up();

  units usable(std::size_t node, std::size_t resource) const;

  void count_open(std::size_t node, int sign);

  /// How many more nodes a better arrangement may open. Negative if it has too many already.
  std::ptrdiff_t may_open() const;

  bool is_promising() const;

  bool is_like_the_last(std::size_t position) const;

  /// Makes the next bundle's first possible choice at or after `from`. Equal bundles choose in order.
  bool advance(std::size_t from);

  void make(const move& next);

  /// Takes back the last move, and gives its choice.
  std::size_t retreat();

  /// Notes a complete arrangement. True if none can be better.
  bool keep();

  puzzle& task_;
  bool wants_most_;
  std::size_t ideal_;
  std::vector<shape> shapes_;
  std::vector<resource_sums> sums_;
  std::vector<const puzzle::piece*> queue_;  ///< One entry for each bundle.
  std::vector<open_node> open_;
  std::vector<move> path_;
  std::vector<std::size_t> best_;  ///< The node of each entry of the queue.
  std::ptrdiff_t best_nodes_ = 0;
  std::size_t furthest_ = 0;
  std::int64_t tries_ = 0;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/branch_and_bound.ipp>
#endif
