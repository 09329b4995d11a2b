#pragma once

#include <algorithm>
#include <tuple>

#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// All of a job's status but its recent events.
inline job_status status_of(const registry& job, bool is_gang) {
  job_status seen{.resets = job.resets};
  for (const auto& [id, worker] : job.workers) {
    const stage at = is_gang && worker.at == stage::starting && worker.pid != 0 ? stage::running : worker.at;
    const char* state = worker.leave_by && at < stage::released ? "leaving" : stage_names[static_cast<int>(at)];
    seen.workers.push_back({job.roles[worker.role].sizes.name, worker.rank, worker.host, worker.pid,
                            worker.paused ? "stopped" : state, worker.generation, worker.commits,
                            worker.link != 0 || worker.paused ? job.now - worker.heard : duration{}});
  }
  std::ranges::sort(seen.workers, {}, [](const worker_status& each) { return std::tie(each.role, each.rank); });
  return seen;
}

}  // namespace gangway::detail::control
