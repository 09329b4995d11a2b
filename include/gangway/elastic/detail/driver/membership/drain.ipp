#pragma once

#include <gangway/elastic/detail/driver/membership/drain.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::vector<worker_record*> waiting_workers(registry& job, std::size_t role) {
  std::vector<worker_record*> found;
  for (auto& [id, worker] : job.workers) {
    if (worker.role == role && worker.at == stage::waiting) found.push_back(&worker);
  }
  return found;
}

GANGWAY_INLINE std::optional<worker_id> release_leavers(registry& job, std::size_t role) {
  const role_tally& tally = job.roles[role];
  if (tally.leavers.empty()) return std::nullopt;
  const auto waiting = waiting_workers(job, role);
  const auto holder = std::ranges::max_element(
      waiting, {}, [](const worker_record* worker) { return std::pair{worker->commits, !worker->leave_by}; });
  std::optional<worker_id> checkpointer;
  for (worker_record* worker : waiting) {
    if (!worker->leave_by) continue;
    if (worker == *holder && worker->commits > 0) {
      // It may be in the very slot that its successor needs.
      const bool is_alone = tally.total() == 1 && worker->keeps_checkpoints && !worker->withdrawn;
      if (!job.draining && !is_alone) continue;
      job.tell(worker->link, checkpoint_request{});
      checkpointer = worker->id;
    }
    job.let_go(*worker);
  }
  return checkpointer;
}

}  // namespace gangway::detail::control
