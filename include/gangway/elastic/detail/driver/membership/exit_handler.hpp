#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Detects that a worker has ended (goodbye, closed connection, exit status or heartbeat timeout), classifies it as
/// finished, failed or lost, and counts the failure against its host and the job.
class exit_handler {
 public:
  exit_handler(driver_state& job, scheduler& scheduling, failure_tracker& failures);

  /// Fills in the result's list of workers.
  void add_to(job_result& result) const;

  std::int64_t ended_workers() const { return results_dropped_ + std::ssize(results_); }

  /// The result lists only the workers that have ended under this driver.
  void restore(std::int64_t ended_before) { results_dropped_ = ended_before; }

  void on_goodbye(worker_record& worker, const std::optional<wire_error>& failure);

  /// The last checkpoint of finished work was not written. The job fails once the role's workers have ended.
  void on_unsaved_result(const worker_record& worker, std::string_view cause);

  /// The worker's connection closed, or its agent saw it die. The cause is unknown until its exit status arrives.
  void on_disconnected(worker_record& worker);

  void on_exited(worker_record& worker, const worker_exited& report);

  /// Enforces the heartbeat timeout, the start timeout (if `must_register`) and the grace period.
  void check_deadlines(worker_record& worker, bool must_register);

  /// Frees the slot of a worker that is gone, and records its result.
  void on_gone(worker_record& worker);

 private:
  /// Whether a replacement would only repeat this error.
  static bool is_fatal(errc code);

  void finish(worker_record& worker);

  /// The code after the elastic body cannot be run again, so the job fails, once the role's other workers have run it.
  void on_late_failure(const worker_record& worker);

  void count_failure(const worker_record& worker);

  void kill_if_overdue(worker_record& worker);

  void record_result(const worker_record& worker);

  driver_state& job_;
  scheduler& scheduler_;
  failure_tracker& failures_;
  std::deque<worker_result> results_;
  std::int64_t results_dropped_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/exit_handler.ipp>
#endif
