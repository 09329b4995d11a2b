#pragma once

#include <optional>
#include <string>
#include <tuple>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>

namespace gangway::detail::control {

struct failure_report {
  wire_error cause;
  clock::time_point scheduled_at;  ///< When the failed worker was scheduled.
  /// The program threw, crashed or exited with an error. A commit does not reset the count for such failures, because
  /// a program may commit and then fail every time.
  bool is_program_error = false;
  std::string key_line;    ///< The worker's exception, or its last line.
  std::string details;     ///< Indented lines for the end of the job's failure.
  bool was_stuck = false;  ///< The job has been waiting for it, and that time does not count towards `stable_after`.

  std::string summary() const { return key_line.empty() ? cause.message : cause.message + ", after: " + key_line; }
  auto fields() { return std::tie(cause, scheduled_at, is_program_error, key_line, details, was_stuck); }
};

/// Counts consecutive failures. A failure counts only if the worker was scheduled after the previous failure. So one
/// crash that kills ten workers counts once, and ten replacements that crash in turn count ten times.
class consecutive_failures {
 public:
  /// Returns true if this failure starts a new count.
  bool add(const failure_report& what, clock::time_point now, const job_options& options);

  void note_progress() { progressed_ = true; }
  int count() const { return count_; }

  /// The delay before the next replacement: exponential backoff with a factor of 4, up to 30 s.
  duration backoff(const job_options& options) const;

  /// Moves its times to another clock.
  void shift(duration offset);
  auto fields() { return std::tie(count_, last_, stuck_until_, progressed_); }

 private:
  int count_ = 0;
  clock::time_point last_;
  clock::time_point stuck_until_;
  bool progressed_ = false;  ///< A commit has made progress since the last failure.
};

/// Counts the whole job's consecutive failures, and remembers their root cause.
class failure_tracker {
 public:
  void add(const failure_report& what, clock::time_point now, const job_options& options);

  void note_progress();

  /// Offers a failure as the root cause, without counting it.
  void remember(const failure_report& what);

  /// Gives the true cause of the failures since a gang was started at `since`.
  void revise(const failure_report& what, clock::time_point since);

  /// A generation has started, so the job has survived the failures so far.
  void note_recovery() { has_recovered_ = true; }

  /// A worker leaves by plan. If that ends the job, a failure from before the last recovery is not the reason.
  void forget_survived_cause();

  bool blames_program() const { return root_cause_ && root_cause_->is_program_error; }

  int count() const { return consecutive_.count(); }

  /// Puts the root cause in front of the driver's reason for giving up, which says little on its own.
  wire_error with_root_cause(wire_error reason) const;

  void shift(duration offset);
  auto fields() { return std::tie(consecutive_, root_cause_, has_recovered_, last_attempt_); }

 private:
  consecutive_failures consecutive_;
  std::optional<failure_report> root_cause_;
  bool has_recovered_ = false;
  std::string last_attempt_;  ///< Why a later attempt of a gang failed, if that differs.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/failure_tracker.ipp>
#endif
