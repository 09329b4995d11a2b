#pragma once

#include <utility>

#include <gangway/elastic/detail/driver/state/worker_table.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_record& worker_table::add(std::size_t role, std::string host, std::optional<int> slot, int rank,
                                                clock::time_point now) {
  return adopt(++last_id_, role, std::move(host), slot, rank, now);
}

GANGWAY_INLINE worker_record& worker_table::adopt(worker_id id, std::size_t role, std::string host,
                                                  std::optional<int> slot, int rank, clock::time_point now) {
  ++roles_[role].by_stage[static_cast<std::size_t>(worker_stage::queued)];
  worker_record& added = records_[id];
  added = {.id = id, .role = role, .host = std::move(host), .slot = slot, .rank = rank};
  added.scheduled_at = added.last_heard = now;
  return added;
}

GANGWAY_INLINE worker_record* worker_table::find(worker_id id) {
  const auto found = records_.find(id);
  return found == records_.end() ? nullptr : &found->second;
}

GANGWAY_INLINE void worker_table::set_stage(worker_record& worker, worker_stage next) {
  auto& counts = roles_[worker.role].by_stage;
  --counts[static_cast<std::size_t>(std::exchange(worker.stage, next))];
  ++counts[static_cast<std::size_t>(next)];
}

GANGWAY_INLINE void worker_table::mark_gone(worker_record& worker) {
  worker.agent_connection = 0;
  if (!std::exchange(worker.gone, true)) gone_.push_back(worker.id);
}

GANGWAY_INLINE std::vector<worker_record> worker_table::take_gone() {
  std::vector<worker_record> taken;
  for (const worker_id id : std::exchange(gone_, {})) {
    const worker_record& worker = taken.emplace_back(std::move(records_.extract(id).mapped()));
    --roles_[worker.role].by_stage[static_cast<std::size_t>(worker.stage)];
  }
  return taken;
}

}  // namespace gangway::detail::control
