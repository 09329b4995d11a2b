#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// Picks `size` of the candidates and gives them by rank. The newest commits are picked first, then members of the
/// last roster, then the oldest. Whoever can keeps its rank, and the others fill the gaps.
std::vector<worker_record*> choose_roster(std::vector<worker_record*> candidates, int size);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/rank_selection.ipp>
#endif
