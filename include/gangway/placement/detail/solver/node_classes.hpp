#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

/// Nodes that are interchangeable for one placement problem, so the search needs to try only one of them.
struct node_class {
  std::vector<std::size_t> nodes;
  double least_cover = 1;  ///< The smallest fraction of any resource's total demand that one node supplies.
  double cover = 0;        ///< The sum of those fractions.
  std::size_t opened = 0;  ///< How many of the nodes the search is using.
};

/// Classifies the nodes that can take a bundle and hold none of the group yet. The largest nodes come first.
std::vector<node_class> classify_nodes(placement_problem& problem);

/// A lower bound on the number of nodes in any solution.
std::size_t fewest_nodes(placement_problem& problem);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/node_classes.ipp>
#endif
