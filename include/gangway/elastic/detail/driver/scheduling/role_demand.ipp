#pragma once

#include <algorithm>
#include <ranges>

#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::int64_t role_demand::count(std::size_t role, bool beyond_minimum) const {
  const role_counters& counters = job.roles[role];
  if (counters.finished || job.stopping || job.draining || (is_gang && counters.finished_without_group > 0)) return 0;
  const std::int64_t most = std::int64_t{counters.config.max_workers} + counters.config.spares - counters.not_replaced;
  const std::int64_t wanted =
      beyond_minimum ? most : std::min<std::int64_t>(most, workers_needed(counters.config, true));
  // A worker that leaves by choice is not replaced, but `not_replaced` counts it only once it is gone.
  const auto replaceable =
      std::ranges::count_if(counters.leavers, [&](worker_id id) { return !job.workers.find(id)->no_replacement; });
  return wanted - counters.total() + replaceable;
}

GANGWAY_INLINE std::set<int> role_demand::ranks_in_use(std::size_t role) const {
  std::set<int> ranks;
  for (const auto& [id, worker] : job.workers) {
    if (worker.role == role && worker.stage < worker_stage::departing) ranks.insert(worker.rank);
  }
  return ranks;
}

GANGWAY_INLINE void role_demand::preempt_one(const std::function<bool(std::size_t role)>& is_preemptible) const {
  for (auto& [id, worker] : job.workers | std::views::reverse) {
    const role_counters& donor = job.roles[worker.role];
    const bool is_shrinking = !donor.leavers.empty() || donor.count(worker_stage::departing) > 0;
    if (worker.slot && is_preemptible(worker.role) && !donor.finished && !is_shrinking &&
        donor.total() > workers_needed(donor.config, true)) {
      return job.request_leave(worker, job.options.elastic_timeout);
    }
  }
}

}  // namespace gangway::detail::control
