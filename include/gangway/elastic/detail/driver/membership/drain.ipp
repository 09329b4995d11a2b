#pragma once

#include <algorithm>
#include <tuple>

#include <gangway/elastic/detail/driver/membership/drain.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::vector<worker_record*> waiting_workers(driver_state& job, std::size_t role) {
  std::vector<worker_record*> found;
  for (auto& [id, worker] : job.workers) {
    if (worker.role == role && worker.stage == worker_stage::waiting) found.push_back(&worker);
  }
  return found;
}

GANGWAY_INLINE std::vector<worker_id> release_leavers(driver_state& job, std::size_t role) {
  const role_counters& counters = job.roles[role];
  if (counters.leavers.empty()) return {};
  const auto waiting = waiting_workers(job, role);
  const auto holder = std::ranges::max_element(waiting, {}, [](const worker_record* worker) {
    return std::tuple{worker->commits, !worker->leave_by, worker->holds_shards};
  });
  // The leavers may occupy the only slots, so that no successor can start until they have gone.
  const auto saves_and_frees_slot = [](const worker_record* each) {
    return each->leave_by && each->keeps_checkpoints && !each->slot_withdrawn;
  };
  const bool are_alone = counters.total() == std::ssize(waiting) && std::ranges::all_of(waiting, saves_and_frees_slot);
  std::vector<worker_id> checkpointers;
  for (worker_record* worker : waiting) {
    if (!worker->leave_by) continue;
    if (worker->holds_shards || (worker == *holder && worker->commits > 0)) {
      if (!job.draining && !(are_alone && (worker->holds_shards || counters.total() == 1))) continue;
      checkpointers.push_back(worker->id);  // A worker saves its last commit by itself once it is out of the job.
    }
    job.allow_leave(*worker);
  }
  return checkpointers;
}

}  // namespace gangway::detail::control
