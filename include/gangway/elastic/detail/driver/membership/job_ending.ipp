#pragma once

#include <algorithm>
#include <csignal>
#include <string>
#include <utility>

#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/detail/driver/membership/job_ending.hpp>
#include <gangway/elastic/exit_status.hpp>

namespace gangway::detail::control {

inline wire_error job_preempted() { return {errc::revoked, std::string{preemption_message}}; }

GANGWAY_INLINE void job_ending::preempt(bool is_gang) {
  job_.preempted_generation = job_.generations;
  if (is_gang) return job_.stop(job_preempted(), SIGTERM);
  if (!std::exchange(job_.draining, true)) drain_deadline_ = job_.now + job_.options.grace_period;
  for (auto& [id, worker] : job_.workers) {
    worker.slot_withdrawn = false;
    job_.request_leave(worker, job_.options.grace_period);
  }
}

GANGWAY_INLINE void job_ending::check_deadline() {
  if (job_.draining && job_.now >= drain_deadline_) job_.stop(job_preempted());
}

GANGWAY_INLINE void job_ending::stop_if_failed() {
  if (std::exchange(job_.has_new_leaver, false) && !job_.stopping) failures_.forget_survived_cause();
  for (const role_counters& each : job_.roles) {
    if (!each.late_failure || each.total() > 0 || job_.stopping) continue;
    failures_ = {};  // The job has survived those, so none is the root cause.
    job_.stop(each.late_failure);
  }
  if (failures_.count() >= job_.options.job_failure_limit) {
    job_.stop(wire_error{errc::job_failed, fmt::format("the job has had {} in a row, which is its failure limit",
                                                       counted(failures_.count(), "failure"))});
  }
}

GANGWAY_INLINE void job_ending::stop_if_over() {
  const auto is_over = [](const role_counters& each) {
    return each.config.auxiliary || (each.finished && each.total() == 0);
  };
  if (std::ranges::all_of(job_.roles, is_over)) job_.stop(std::nullopt);
  if (job_.draining && job_.workers.empty()) job_.stop(job_preempted());
}

GANGWAY_INLINE wire_error job_ending::final_failure() const {
  wire_error failure = failures_.with_root_cause(*job_.failure);
  const bool has_run_out = job_.lacked_workers || job_.lacked_resets;
  if (!has_run_out || job_.preempted_generation != job_.generations || failures_.blames_program()) return failure;
  return {errc::revoked, fmt::format("{}: {}", preemption_message, failure.message), failure.rank};
}

}  // namespace gangway::detail::control
