#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/branch_and_bound.hpp>
#include <gangway/placement/detail/solver/infeasibility.hpp>
#include <gangway/placement/detail/solver/matching.hpp>

// Each strategy leaves every piece on the puzzle and gives an empty text, or else says why it cannot.
namespace gangway::detail::placing {

void clear(puzzle& task, std::size_t node);

std::string arrange(puzzle& task, bool wants_most, std::size_t ideal);

inline std::string pack(puzzle& task) { return arrange(task, false, fewest_nodes(task)); }

std::string strict_pack(puzzle& task);

std::string strict_spread(puzzle& task);

/// A matching gives the most nodes that there can be. Only if the rest do not fit around it is there a search.
std::string spread(puzzle& task);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/strategies.ipp>
#endif
