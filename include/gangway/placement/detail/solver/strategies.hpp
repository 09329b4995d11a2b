// The four placement strategies. Each places every bundle of the problem and returns an empty string, or returns the
// reason why it cannot.
#pragma once

#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

std::string pack(placement_problem& problem);

std::string strict_pack(placement_problem& problem);

std::string strict_spread(placement_problem& problem);

/// Starts from a matching, which uses the most nodes possible. Searches only if the other bundles do not fit around it.
std::string spread(placement_problem& problem);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/strategies.ipp>
#endif
