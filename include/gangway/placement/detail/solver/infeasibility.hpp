// Cheap proofs that a placement problem is infeasible, and the reasons that users see.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

/// Such as "bundle 3 {GPU=1} on zone=a". `copy` selects one of the identical bundles.
std::string describe_bundle(const placement_problem& problem, const placement_problem::bundle_class& demand,
                            std::size_t copy = 0);

/// Says which bundle lacks what. Empty if no cheap check fails, which does not prove that there is a solution.
std::string prove_infeasible(placement_problem& problem);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/infeasibility.ipp>
#endif
