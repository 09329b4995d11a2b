#pragma once

#include <algorithm>

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/membership/silence_timeout.hpp>

namespace gangway::detail::control {

/// Names the rank that has been silent for longest, because the others are often just waiting for it.
inline wire_error describe_silence(const worker_record& first, duration limit) {
  const std::string last_words =
      first.output.last_at() ? "fell silent first, after " + excerpt(first.output.last_line()) : "has printed nothing";
  return {errc::timed_out,
          fmt::format("the workers seem to hang: no rank has printed for the progress timeout of {:g} s; {} {}",
                      in_seconds(limit), first.name(), last_words),
          first.rank};
}

GANGWAY_INLINE void silence_timeout::check(driver_state& job, failure_tracker& failures) {
  if (!job.options.progress_timeout || job.stopping) return;
  if (generation_ != job.generations) {
    generation_ = job.generations;
    started_at_ = active_at_ = job.now;
    has_expired_ = false;
  }
  const worker_record* first = nullptr;
  for (const auto& [id, worker] : job.workers) {
    if (worker.stage != worker_stage::starting) continue;
    const bool cannot_print = job.is_paused || worker.pid == 0 || worker.paused || worker.is_output_blocked;
    active_at_ = std::max(active_at_, cannot_print ? job.now : worker.output.last_at().value_or(active_at_));
    if (first == nullptr || worker.output.last_at() < first->output.last_at()) first = &worker;
  }
  const duration limit = *job.options.progress_timeout;
  if (first == nullptr || has_expired_ || job.now - active_at_ <= limit) return;
  has_expired_ = true;
  const wire_error cause = describe_silence(*first, limit);
  job.warn(cause.message);
  // The time spent hanging must not count towards `stable_after`, or a gang that always hangs would never end.
  failures.add({cause, job.now - (active_at_ - started_at_)}, job.now, job.options);
  if (auto& loss = job.roles[first->role].first_loss; !loss) loss = cause;
}

}  // namespace gangway::detail::control
