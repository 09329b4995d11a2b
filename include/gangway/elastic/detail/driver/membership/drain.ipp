#pragma once

#include <algorithm>
#include <utility>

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

GANGWAY_INLINE std::optional<worker_id> release_leavers(driver_state& job, std::size_t role) {
  const role_counters& counters = job.roles[role];
  if (counters.leavers.empty()) return std::nullopt;
  const auto waiting = waiting_workers(job, role);
  const auto holder = std::ranges::max_element(
      waiting, {}, [](const worker_record* worker) { return std::pair{worker->commits, !worker->leave_by}; });
  std::optional<worker_id> checkpointer;
  for (worker_record* worker : waiting) {
    if (!worker->leave_by) continue;
    if (worker == *holder && worker->commits > 0) {
      // A lone worker may occupy the only slot, so its successor cannot start until it has gone.
      const bool is_alone = counters.total() == 1 && worker->keeps_checkpoints && !worker->slot_withdrawn;
      if (!job.draining && !is_alone) continue;
      checkpointer = worker->id;  // A worker saves its last commit by itself once it is out of the job.
    }
    job.allow_leave(*worker);
  }
  return checkpointer;
}

}  // namespace gangway::detail::control
