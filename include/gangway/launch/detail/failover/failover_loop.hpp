#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/elastic/detail/io/driver_locator.hpp>
#include <gangway/launch/detail/failover/elected_driver.hpp>
#include <gangway/launch/detail/failover/election.hpp>
#include <gangway/launch/detail/join/joining_host.hpp>

namespace gangway::detail::control {

/// One host's command in a job whose driver can be replaced. It joins whichever driver is elected, and keeps its agents
/// running from one to the next. While it is elected itself, it also runs the driver, and joins that like any other.
class failover_loop {
 public:
  failover_loop(std::shared_ptr<arbiter> service, joining_host& host, const job_options& options,
                const worker_source& source);
  failover_loop(const failover_loop&) = delete;
  failover_loop& operator=(const failover_loop&) = delete;
  ~failover_loop();

  /// Returns when the run has ended, or this host has left it. If this host drove it to its end, the run stays open to
  /// a successor until the result's `lease` is destroyed.
  job_result serve();

 private:
  /// Where and when a driver last admitted this host.
  struct admission {
    std::uint64_t epoch = 0;
    std::string address;
  };

  /// Returns nothing to go on.
  std::optional<job_result> step();

  void start_driver(const run_record& record);
  void stop_driver();

  /// Returns nothing if another host has taken over, and so will deliver the result.
  std::optional<job_result> deliver(job_result result);

  /// Runs one session, or returns why it could not.
  std::string join(const run_record& record, const std::stop_token& superseded);

  std::string attend(const run_record& record, const std::vector<route>& routes, const std::stop_token& superseded);

  void stop_agents();

  joining_host& host_;
  const job_options& options_;
  const worker_source& source_;
  driver_locator locator_;
  agent_handles agents_;
  store_mirror mirror_;
  shared_memory listing_;  ///< For `gangway status`.
  std::optional<admission> admitted_;
  std::optional<goodbye> goodbye_;  ///< From a driver that has finished the job.

  std::mutex mutex_;  ///< Guards the next two members against the election's thread.
  std::unique_ptr<elected_driver> driver_;
  bool has_lease_ = true;

  std::shared_ptr<election> election_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/failover/failover_loop.ipp>
#endif
