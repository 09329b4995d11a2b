#pragma once

#include <algorithm>

#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool consecutive_failures::add(const failure_report& what, clock::time_point now,
                                              const job_options& options) {
  if (what.was_stuck) stuck_until_ = now;
  const duration stable_for = now - std::max({what.scheduled_at, last_, stuck_until_});
  const bool starts_over = (progressed_ && !what.is_program_error) || stable_for >= options.stable_after;
  if (count_ > 0 && what.scheduled_at < last_ && !starts_over) return false;
  count_ = starts_over ? 1 : count_ + 1;
  last_ = now;
  progressed_ = false;
  return count_ == 1;
}

GANGWAY_INLINE duration consecutive_failures::backoff(const job_options& options) const {
  const duration longest = std::max<duration>(options.backoff, std::chrono::seconds{30});
  duration delay = options.backoff;
  for (int step = 1; step < count_ && delay < longest; ++step) delay *= 4;
  return std::min(delay, longest);
}

GANGWAY_INLINE void consecutive_failures::shift(duration offset) {
  last_ += offset;
  stuck_until_ += offset;
}

GANGWAY_INLINE void failure_tracker::shift(duration offset) {
  consecutive_.shift(offset);
  if (root_cause_) root_cause_->scheduled_at += offset;
}

GANGWAY_INLINE void failure_tracker::add(const failure_report& what, clock::time_point now,
                                         const job_options& options) {
  if (consecutive_.add(what, now, options)) root_cause_.reset();
  remember(what);
}

GANGWAY_INLINE void failure_tracker::remember(const failure_report& what) {
  has_recovered_ = false;
  if (!root_cause_ || (what.is_program_error && !blames_program())) {
    root_cause_ = what;
    last_attempt_.clear();
  }
}

GANGWAY_INLINE void failure_tracker::revise(const failure_report& what, clock::time_point since) {
  if (!root_cause_) return;
  if (root_cause_->scheduled_at >= since) root_cause_ = what;
  const bool is_same = what.key_line == root_cause_->key_line && what.is_program_error == blames_program();
  last_attempt_ = is_same ? "" : "\n  in the last attempt: " + what.summary();
}

GANGWAY_INLINE void failure_tracker::note_progress() {
  consecutive_.note_progress();
  if (root_cause_ && !root_cause_->is_program_error) root_cause_.reset();
}

GANGWAY_INLINE void failure_tracker::forget_survived_cause() {
  if (has_recovered_) root_cause_.reset();
}

GANGWAY_INLINE wire_error failure_tracker::with_root_cause(wire_error reason) const {
  if (!root_cause_ || reason.code != errc::job_failed) return reason;
  return {errc::job_failed, root_cause_->cause.message + "; " + reason.message + root_cause_->details + last_attempt_,
          root_cause_->cause.rank};
}

}  // namespace gangway::detail::control
