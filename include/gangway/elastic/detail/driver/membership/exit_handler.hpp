#pragma once

#include <csignal>
#include <deque>
#include <optional>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Judges how each worker goes: whether it finished, failed or was lost, and what that means for its host and the job.
class departures {
 public:
  departures(registry& job, staffing& staff, failure_record& failures);

  void list_in(job_result& result) const;

  void said_goodbye(worker_record& worker, const std::optional<wire_error>& failure);

  /// Its link has closed or its agent has seen it die. How, only its exit status can tell.
  void vanished(worker_record& worker);

  void exited(worker_record& worker, const worker_exited& news);

  /// Enforces a worker's deadlines.
  void tick(worker_record& worker, bool must_say_hello);

  /// Closes the books on a worker that is gone. `has_published` is about its role.
  void account_for(const worker_record& worker, bool has_published);

 private:
  /// Errors that a replacement would only repeat.
  static bool is_hopeless(errc code);

  void finish(worker_record& worker);

  void hurry(worker_record& worker);

  void write_result(const worker_record& worker);

  registry& job_;
  staffing& staff_;
  failure_record& failures_;
  std::deque<worker_result> results_;
  std::int64_t results_dropped_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/exit_handler.ipp>
#endif
