#pragma once

#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::int64_t vacancies::count(std::size_t role, bool beyond_minimum) const {
  const role_tally& tally = job.roles[role];
  if (tally.finished || job.stopping || job.draining || (is_gang && tally.volunteers > 0)) return 0;
  const std::int64_t most = std::int64_t{tally.sizes.max_workers} + tally.sizes.spares - tally.forgone;
  const std::int64_t wanted = beyond_minimum ? most : std::min<std::int64_t>(most, workers_needed(tally.sizes, true));
  // Whoever leaves by choice is not replaced, but is counted as forgone only once it has gone.
  const auto replaceable = std::ranges::count_if(tally.leavers, [&](worker_id id) { return !job.find(id)->for_good; });
  return wanted - tally.total() + replaceable;
}

GANGWAY_INLINE std::set<int> vacancies::ranks_in_use(std::size_t role) const {
  std::set<int> ranks;
  for (const auto& [id, worker] : job.workers) {
    if (worker.role == role && worker.at < stage::departing) ranks.insert(worker.rank);
  }
  return ranks;
}

GANGWAY_INLINE void vacancies::make_room(const std::function<bool(std::size_t role)>& may_give) const {
  for (auto& [id, worker] : job.workers | std::views::reverse) {
    const role_tally& donor = job.roles[worker.role];
    const bool is_giving = !donor.leavers.empty() || donor.count(stage::departing) > 0;
    if (worker.slot && may_give(worker.role) && !donor.finished && !is_giving &&
        donor.total() > workers_needed(donor.sizes, true)) {
      return job.ask_to_leave(worker, job.options.elastic_timeout);
    }
  }
}

}  // namespace gangway::detail::control
