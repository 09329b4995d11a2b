#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>

namespace gangway::detail::control {

/// Ends the job when it has finished, has failed too often or is preempted, and says which it was.
class job_ending {
 public:
  job_ending(driver_state& job, failure_tracker& failures) : job_{job}, failures_{failures} {}

  /// A gang is stopped now. Groups stop at their next commit, or after the grace period.
  void preempt(bool is_gang);

  void check_deadline();

  /// Call it before workers are scheduled, so that none is started for a job that has failed.
  void stop_if_failed();

  void stop_if_over();

  /// The job's failure, with its root cause. It is a preemption if that is why the job ran out of workers or resets.
  wire_error final_failure() const;

 private:
  driver_state& job_;
  failure_tracker& failures_;
  clock::time_point drain_deadline_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/job_ending.ipp>
#endif
