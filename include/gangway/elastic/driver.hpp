#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/gang_node.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/elastic/validate.hpp>

namespace gangway {
namespace detail::control {
class driver_runtime;
}

/// How a driver finds hosts and starts workers on them.
struct worker_source {
  any_discovery discovery;
  launcher launch;
  /// The program might not use the library. Until a worker registers, all workers are started and restarted together.
  bool any_program = false;
  /// The worker command for a host that joins by itself and has no program of its own.
  command program_for_joining_hosts;
  /// If discovery is a rendezvous: the name under which this machine entered it.
  std::string entered_as;
  /// If set, the hosts that join determine the size and the ranks. `max_workers` must then be `unlimited`.
  std::optional<gang_node> node;
};

/// Coordinates one elastic job on background threads. The driver itself never forks, handles signals, exits or prints;
/// its launcher or discovery policy may. All calls are thread-safe. The destructor cancels the job and waits for it.
class driver {
 public:
  /// Drives a job whose workers are started by someone else, and connect with its address and secret.
  explicit driver(job_options options, gangway::secret key = gangway::secret::random());

  /// Drives a job and starts its workers. External workers may still join.
  driver(job_options options, const worker_source& source, gangway::secret key = gangway::secret::random());

  driver(const driver&) = delete;
  driver& operator=(const driver&) = delete;
  ~driver();

  /// Each is `host:port`. A driver that listens on every interface has several, and `address` is the first.
  const std::vector<std::string>& addresses() const;
  const std::string& address() const { return addresses().front(); }
  const gangway::secret& secret() const;

  job_status status() const;

  /// Waits until the job has ended, its processes have exited and the last callback has returned. Empty on timeout.
  [[nodiscard]] std::optional<job_result> wait(deadline until) const;

  /// Ends the job at its next commit, or after the grace period at the latest. A state that keeps checkpoints saves
  /// one.
  void preempt();

  /// Ends the job now.
  void cancel();

  /// Ends the job by sending its workers a signal. They have the grace period to exit.
  void interrupt(int signal);

  /// Sends a signal to each worker that an agent has started. docs/processes.md says which of its processes get it.
  void signal_workers(int signal);

  /// Stops the workers and pauses every timeout, and returns once they have stopped. This process may then be stopped
  /// too, for any length of time. Ending the job also resumes it.
  void suspend();
  void resume();

 private:
  std::unique_ptr<detail::control::driver_runtime> runtime_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/driver.ipp>
#endif
