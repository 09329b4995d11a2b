#pragma once

#include <cstdint>
#include <functional>
#include <set>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// How many more workers each role wants. The slot scheduler and the resource scheduler share this.
struct role_demand {
  driver_state& job;
  bool is_gang;
  std::function<void(worker_record&)> on_scheduled;

  std::int64_t under_minimum(std::size_t role) const { return count(role, false); }

  /// The workers to add to reach the role's maximum plus spares, or only its minimum. May be negative.
  std::int64_t count(std::size_t role, bool beyond_minimum = true) const;

  std::set<int> ranks_in_use(std::size_t role) const;

  /// Frees a slot for a role that is below its minimum: the youngest worker of a role above its minimum must leave.
  void preempt_one(const std::function<bool(std::size_t role)>& is_preemptible) const;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/role_demand.ipp>
#endif
