#pragma once

#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool failure_row::add(const mishap& what, clock::time_point now, const job_options& options) {
  const bool is_excused = (progressed_ && !what.is_own) || now - std::max(what.hired, last_) >= options.stable_after;
  if (length_ > 0 && what.hired < last_ && !is_excused) return false;
  length_ = is_excused ? 1 : length_ + 1;
  last_ = now;
  progressed_ = false;
  return length_ == 1;
}

GANGWAY_INLINE duration failure_row::backoff(const job_options& options) const {
  const duration longest = std::max<duration>(options.backoff, std::chrono::seconds{30});
  duration delay = options.backoff;
  for (int step = 1; step < length_ && delay < longest; ++step) delay *= 4;
  return std::min(delay, longest);
}

GANGWAY_INLINE void failure_record::add(const mishap& what, clock::time_point now, const job_options& options) {
  if (row_.add(what, now, options) || !first_ || (what.is_own && !first_->is_own)) first_ = what;
}

GANGWAY_INLINE void failure_record::note_progress() {
  row_.note_progress();
  if (first_ && !first_->is_own) first_.reset();
}

GANGWAY_INLINE wire_error failure_record::explain(wire_error verdict) const {
  if (!first_ || verdict.code != errc::job_failed) return verdict;
  return {errc::job_failed, first_->cause.message + "; " + verdict.message, first_->cause.rank};
}

}  // namespace gangway::detail::control
