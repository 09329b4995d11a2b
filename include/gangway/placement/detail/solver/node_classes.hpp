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

/// Nodes that a puzzle cannot tell apart, so that a search need try only one of them.
struct shape {
  std::vector<std::size_t> nodes;
  double least_cover = 1;  ///< The smallest part of any resource's total need that one of them meets.
  double cover = 0;        ///< The sum of those parts.
  std::size_t opened = 0;  ///< How many of them a search has put something on.
};

/// The nodes that are of any use and hold nothing of the group yet, the roomiest first.
std::vector<shape> shapes_of(puzzle& task);

/// No solution has fewer nodes than this.
std::size_t fewest_nodes(puzzle& task);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/node_classes.ipp>
#endif
