#pragma once

#include <cstring>
#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/driver_runtime.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/query_status.hpp>

namespace gangway {

/// Where a driver's workers come from, if it is to start them.
struct worker_source {
  any_discovery discovery;
  launcher launch;
  /// The program may not use the library. Until a worker says hello, they are started and restarted as a gang.
  bool any_program = false;
  /// What the workers run on a host that joins by itself, unless it brings a program of its own.
  command program_for_joining_hosts;
  /// If discovery is a rendezvous: the name under which this machine has entered it.
  std::string entered_as;
};

/// Drives one job, on threads of its own. It never forks, takes a signal, exits or prints; only a launcher or a
/// discovery policy that it is given may. Every call is safe from any thread. Destroying it cancels the job and waits.
class driver {
 public:
  /// A job whose workers come by themselves, with its address and secret.
  explicit driver(job_options options, gangway::secret key = gangway::secret::random());

  /// A job that starts its workers. Others may still join.
  driver(job_options options, const worker_source& source, gangway::secret key = gangway::secret::random());

  /// As `host:port`. A driver that listens on every interface has several, and `address` is the first.
  const std::vector<std::string>& addresses() const { return runtime_.addresses(); }
  const std::string& address() const { return addresses().front(); }
  const gangway::secret& secret() const { return runtime_.key(); }

  job_status status() const { return runtime_.status(); }

  /// The result, once the job has ended, its processes are gone and the sinks have had everything.
  [[nodiscard]] std::optional<job_result> wait(deadline until) const;

  /// Ends the job at the next commit, which writes a checkpoint if the state has any, or else after the grace period.
  void preempt();

  /// Ends the job now.
  void cancel() { runtime_.stop({errc::revoked, "the job was cancelled"}); }

  /// Ends the job by sending its workers a signal. They have the grace period to go.
  void interrupt(int signal);

  /// Sends a signal to each worker that an agent has started, and to its process group.
  void signal_workers(int signal);

 private:
  using machine = detail::control::driver_machine;

  static job_options checked(job_options options);

  static detail::control::driver_setup setup_for(const worker_source& source);

  detail::control::driver_runtime runtime_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/driver.ipp>
#endif
