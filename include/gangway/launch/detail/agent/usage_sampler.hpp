#pragma once

#include <functional>
#include <map>
#include <vector>

#include <asio/io_context.hpp>
#include <sys/types.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/protocol/worker_activity.hpp>

namespace gangway::detail::control {

/// Measures the CPU time and memory of each worker's processes, at intervals. Use it only on its context.
class usage_sampler {
 public:
  usage_sampler(asio::io_context& context, std::function<void(std::vector<worker_activity>)> report);

  /// Measures `pid` and its descendants until all have ended: every second, or as often as heartbeats are sent.
  void add(worker_id worker, pid_t pid, duration heartbeat_interval);

 private:
  struct totals {
    clock::time_point measured_at = clock::now();
    duration cpu_of_living{};  ///< It falls when a process ends and no process of the worker reaps it.
    duration cpu_time{};
  };

  void sample();

  /// Brings `owners_` up to date. Only new processes are inspected, because a large host has thousands.
  void find_processes();

  std::function<void(std::vector<worker_activity>)> report_;
  tick_timer timer_;
  duration interval_{};
  std::map<pid_t, worker_id> owners_;  ///< Every process of the host, with 0 if it is no worker's.
  std::map<worker_id, totals> workers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/usage_sampler.ipp>
#endif
