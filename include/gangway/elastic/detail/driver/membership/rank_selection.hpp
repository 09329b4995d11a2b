#pragma once

#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// Selects `size` of the candidates for the next generation, and returns them by rank. It prefers the newest commit,
/// then members of the last roster, then the oldest. A host's ranks are consecutive. Within that, as few workers as
/// possible get other neighbors.
std::vector<worker_record*> select_ranks(std::vector<worker_record*> candidates, int size);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/rank_selection.ipp>
#endif
