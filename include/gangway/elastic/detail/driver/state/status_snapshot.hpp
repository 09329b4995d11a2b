#pragma once

#include <algorithm>
#include <tuple>

#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway::detail::control {

/// Builds the `job_status` that `driver::status` and `gangway status` show, without its recent events.
inline job_status status_snapshot(const driver_state& job, bool is_gang) {
  job_status status{.resets = job.resets, .lost_workers = job.lost_workers};
  for (const auto& [id, worker] : job.workers) {
    // A gang's workers never register, so they count as running once they have a process.
    const bool runs_in_gang = is_gang && worker.stage == worker_stage::starting && worker.pid != 0;
    const worker_stage stage = runs_in_gang ? worker_stage::running : worker.stage;
    const bool is_leaving = worker.leave_by && stage < worker_stage::released;
    const char* state = is_leaving ? "leaving" : worker_stage_names[static_cast<int>(stage)];
    const auto printed_at = worker.output.last_at();
    status.workers.push_back({job.roles[worker.role].config.name, worker.rank, worker.host, worker.pid,
                              worker.paused ? "stopped" : state, worker.generation, worker.commits,
                              worker.connection != 0 || worker.paused ? job.now - worker.last_heard : duration{}, id,
                              worker.output.last_line(),
                              printed_at ? std::optional{job.now - *printed_at} : std::nullopt, worker.usage});
  }
  std::ranges::sort(status.workers, {}, [](const worker_status& each) { return std::tie(each.role, each.rank); });
  return status;
}

}  // namespace gangway::detail::control
