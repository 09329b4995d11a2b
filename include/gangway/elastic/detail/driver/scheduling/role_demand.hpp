#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <ranges>
#include <set>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// What each role lacks, wherever its workers are to go.
struct vacancies {
  registry& job;
  bool is_gang;
  std::function<void(worker_record&)> on_hired;

  std::int64_t under_minimum(std::size_t role) const { return count(role, false); }

  std::int64_t count(std::size_t role, bool beyond_minimum = true) const;

  std::set<int> ranks_in_use(std::size_t role) const;

  /// A role is under its minimum with no slot free, so one that is over its own gives up its youngest worker.
  void make_room(const std::function<bool(std::size_t role)>& may_give) const;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/role_demand.ipp>
#endif
