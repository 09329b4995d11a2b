#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

// Quick proofs that a puzzle has no solution, each of which says what is lacking. An empty text proves nothing.
namespace gangway::detail::placing {

std::string name_of(const puzzle& task, const puzzle::piece& what, std::size_t copy = 0);

std::string find_obstacle(puzzle& task);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/infeasibility.ipp>
#endif
