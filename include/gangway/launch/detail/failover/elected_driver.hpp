#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/driver_setup.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/detail/failover/election.hpp>
#include <gangway/launch/detail/join/joining_host.hpp>
#include <gangway/store/detail/mirror.hpp>

namespace gangway::detail::control {

/// The driver that a host runs for one epoch. It starts from the record and the host's copy of the store, and saves to
/// both.
class elected_driver {
 public:
  elected_driver(const job_options& options, const worker_source& source, const joining_host& host,
                 const run_record& record, election& chosen_by, store_mirror& mirror);
  elected_driver(const elected_driver&) = delete;
  elected_driver& operator=(const elected_driver&) = delete;

  /// Stops without a word to anybody, and gives the store back to the mirror.
  ~elected_driver();

  /// Calls `on_start`, and then tells the other hosts where to join.
  void start();

  std::uint64_t epoch() const { return epoch_; }

  std::optional<job_result> result(deadline until) const;

  /// Waits for the result if the job has ended, and returns nothing if it goes on.
  std::optional<job_result> result_if_ended();

  // These two are thread-safe.
  void on_lease(bool is_held);
  /// For SIGTSTP, it suspends the job and this process. Any other signal goes to the workers.
  void on_signal(int number);

 private:
  static constexpr duration tick_interval = std::chrono::milliseconds{50};

  driver_setup setup_for(const run_record& record, const store_table& inherited);

  void save(save_record order);

  /// After this process has been frozen for most of the heartbeat timeout, agents and workers may have given this
  /// driver up. They never return to an epoch, so it then begins the next, and saves nothing more. Thread-safe.
  bool check_for_stall();

  const worker_source& source_;
  const joining_host& host_;
  election& election_;
  store_mirror& mirror_;
  const std::uint64_t epoch_;
  const duration longest_stall_;
  std::atomic<clock::time_point> ticked_at_ = clock::now();
  std::atomic<bool> has_stalled_ = false;
  std::string saved_output_;  ///< What this driver has mirrored. An inherited output may be on this host only.
  std::unique_ptr<driver_runtime> runtime_;
  std::atomic<bool> has_started_ = false;
  std::stop_source stop_ticking_;
  std::thread ticker_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/failover/elected_driver.ipp>
#endif
