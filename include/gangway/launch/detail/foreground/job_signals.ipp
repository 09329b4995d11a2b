#pragma once

#include <algorithm>
#include <csignal>
#include <optional>
#include <utility>

#include <gangway/launch/detail/foreground/console.hpp>
#include <gangway/launch/detail/foreground/job_signals.hpp>

namespace gangway::detail {

GANGWAY_INLINE job_signals::job_signals(driver& job, std::vector<int> stop_signals, duration grace_period)
    : job_{job},
      stop_signals_{std::move(stop_signals)},
      grace_period_{grace_period},
      watch_{watched_signals(), [this](int number) { on_signal(number); }} {}

GANGWAY_INLINE job_result job_signals::wait() {
  constexpr duration check_interval = std::chrono::seconds{1};
  for (std::optional<deadline> give_up;;) {
    if (auto result = job_.wait(check_interval)) {
      if (!result->failure && console::has_dropped_text()) {
        result->failure.emplace(errc::revoked,
                                "the job was stopped by a signal before all of its output had been read");
      }
      return *std::move(result);
    }
    // With no workers left, only a sink of the user's, such as a pipe for `--events`, can delay the end.
    if (clock::now() < flush_by_.load() || !job_.status().workers.empty()) continue;
    if (!give_up) give_up = time_to_unblock;
    if (give_up->passed()) die_of_signal(ending_signal_);
  }
}

GANGWAY_INLINE std::vector<int> job_signals::watched_signals() const {
  std::vector<int> numbers = stop_signals_;
  numbers.insert(numbers.end(), {SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT});
  return numbers;
}

GANGWAY_INLINE void job_signals::on_signal(int number) {
  if (std::ranges::count(stop_signals_, number) > 0) return on_stop_signal(number);
  if (number == SIGTSTP) return suspend();
  if (number != SIGCONT) job_.signal_workers(number);
}

GANGWAY_INLINE void job_signals::on_stop_signal(int number) {
  if (ending_signal_ == 0) {
    ending_signal_ = number;
    flush_by_ = deadline{grace_period_}.when() + time_to_flush;
    console::stop_waiting_at(flush_by_);
    return number == SIGTERM ? job_.preempt() : job_.interrupt(number);
  }
  if (job_.status().workers.empty()) die_of_signal(number);
  if (number != SIGTERM) job_.signal_workers(SIGKILL);
}

GANGWAY_INLINE void job_signals::suspend() {
  const auto start = clock::now();
  job_.suspend();
  signal_watch::stop_until_continued();
  if (ending_signal_ != 0) {
    flush_by_ = flush_by_.load() + (clock::now() - start);
    console::stop_waiting_at(flush_by_);
  }
  job_.resume();
}

}  // namespace gangway::detail
