#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/launch/detail/agent/usage_sampler.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE usage_sampler::usage_sampler(asio::io_context& context,
                                            std::function<void(std::vector<worker_activity>)> report)
    : report_{std::move(report)}, timer_{context, [this] { sample(); }} {}

GANGWAY_INLINE void usage_sampler::add(worker_id worker, pid_t pid, duration heartbeat_interval) {
  interval_ = std::min<duration>(std::chrono::seconds{1}, heartbeat_interval);
  owners_[pid] = worker;
  workers_[worker] = {};
  timer_.wake_by(timer_.now() + interval_ / 4);
}

GANGWAY_INLINE void usage_sampler::sample() {
  find_processes();
  std::map<worker_id, worker_usage> living;
  for (const auto& [pid, worker] : owners_) {
    const auto process = worker != 0 ? inspect_process(pid) : std::nullopt;
    if (!process) continue;
    living[worker].cpu_time += process->cpu_time;
    living[worker].memory_bytes += process->resident_bytes;
  }
  std::erase_if(workers_, [&](const auto& entry) { return !living.contains(entry.first); });
  if (living.empty()) return;
  const auto now = clock::now();
  std::vector<worker_activity> samples;
  for (const auto& [worker, sum] : living) {
    totals& before = workers_[worker];
    const duration used = std::max(sum.cpu_time - before.cpu_of_living, duration{});
    const duration elapsed = std::max(now - before.measured_at, interval_ / 4);
    before = {now, sum.cpu_time, before.cpu_time + used};
    samples.push_back({worker, {before.cpu_time, in_seconds(used) / in_seconds(elapsed), sum.memory_bytes}});
  }
  timer_.wake_by(timer_.now() + interval_);
  report_(std::move(samples));
}

GANGWAY_INLINE void usage_sampler::find_processes() {
  std::map<pid_t, worker_id> owners;
  std::map<pid_t, pid_t> parents;  // Of the new processes.
  for (const pid_t pid : all_processes()) {
    if (const auto known = owners_.find(pid); known != owners_.end()) {
      owners.insert(*known);
    } else if (const auto process = inspect_process(pid)) {
      parents[pid] = process->parent;
    }
  }
  for (const auto& [pid, parent] : parents) {
    pid_t ancestor = parent;
    // The bound is for a cycle, which a process ID that is reused during the scan could make.
    for (auto left = parents.size(); left > 0 && parents.contains(ancestor); --left) ancestor = parents.at(ancestor);
    owners[pid] = owners.contains(ancestor) ? owners.at(ancestor) : 0;
  }
  owners_ = std::move(owners);
}

}  // namespace gangway::detail::control
