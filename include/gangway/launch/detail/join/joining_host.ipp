#pragma once

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/launch/detail/foreground/console.hpp>
#include <gangway/launch/detail/join/joining_host.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE joining_host::joining_host(join_request request, agent_starter start_agent, const job_options& options,
                                          std::vector<int> stop_signals)
    : request_{std::move(request)},
      start_agent_{std::move(start_agent)},
      start_timeout_{options.start_timeout},
      grace_period_{options.grace_period},
      stop_signals_{std::move(stop_signals)},
      signals_{watched_signals(), [this](int number) { on_signal(number); }} {}

GANGWAY_INLINE const join_machine& joining_host::run_session(const route& to_driver,
                                                             const replaceable_driver* replaceable) {
  join_request request = request_;
  if (replaceable != nullptr) {
    for (const auto& [id, handle] : replaceable->agents) request.agents.push_back(id);
  }
  std::unique_lock lock{mutex_};
  session_.emplace(to_driver, key_, std::move(request), start_agent_, start_timeout_, replaceable);
  lock.unlock();
  const join_machine& ended = session_->run(leave_.get(), leave_signal_, quit_.get());
  if (ended.reply()) {
    has_logged_wait_ = false;
    waiting_since_ = clock::now();
  }
  return ended;
}

GANGWAY_INLINE void joining_host::pause_before_retry(const std::stop_token& cancel, duration time_to_leave) {
  const event_fd cancelled;
  const std::stop_callback wake{cancel, [&] { cancelled.notify(); }};
  wait_for_any({is_leaving() ? -1 : leave_.get(), quit_.get(), cancelled.get()}, jittered(retry_interval));
  if (!is_leaving()) return;
  const bool may_wait = leave_signal_ == SIGTERM && clock::now() - signalled_at_.load() < time_to_leave;
  if (!may_wait || wait_for_any({quit_.get()}, duration::zero())) throw stopped();
}

GANGWAY_INLINE void joining_host::check_wait(duration limit, const std::string& cause) {
  const duration waited = clock::now() - waiting_since_;
  if (waited >= limit) fail(errc::timed_out, "gave up on joining after {:g} s: {}", in_seconds(limit), cause);
  if (waited >= std::chrono::seconds{2} && !std::exchange(has_logged_wait_, true)) {
    std::fprintf(stderr, "gangway: waiting to join: %s\n", cause.c_str());
  }
}

GANGWAY_INLINE error joining_host::explained(const error& thrown) const {
  return thrown.code() == errc::revoked && is_leaving() && leave_signal_ != SIGTERM ? stopped() : thrown;
}

GANGWAY_INLINE void joining_host::run_killable(const std::function<void()>& work) {
  is_killable_ = true;
  try {
    work();
  } catch (...) {
    is_killable_ = false;
    throw;
  }
  is_killable_ = false;
}

GANGWAY_INLINE bool joining_host::is_suspended() {
  const std::lock_guard lock{mutex_};
  return session_ && session_->is_suspended();
}

GANGWAY_INLINE void joining_host::forward_signals_to(std::function<void(int)> receiver) {
  const std::lock_guard lock{mutex_};
  forward_ = std::move(receiver);
}

GANGWAY_INLINE std::vector<int> joining_host::watched_signals() const {
  std::vector<int> numbers = stop_signals_;
  numbers.insert(numbers.end(), {SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT});
  return numbers;
}

GANGWAY_INLINE void joining_host::on_signal(int number) {
  if (std::ranges::count(stop_signals_, number) > 0) {
    if (is_killable_) die_of_signal(number);
    const bool is_first = !is_leaving();
    if (is_first) {
      signalled_at_ = clock::now();
      leave_signal_ = number;
      console::stop_waiting_at(deadline{grace_period_}.when());  // A driver on this host may be blocked in printing.
    }
    return (is_first || number == SIGTERM ? leave_ : quit_).notify();
  }
  const std::lock_guard lock{mutex_};
  if (number == SIGTSTP) resumed_at_ = clock::time_point::max();
  if (forward_ && number != SIGCONT) {
    forward_(number);
  } else if (number == SIGTSTP) {
    session_ ? session_->suspend_during(signal_watch::stop_until_continued) : signal_watch::stop_until_continued();
  }
  if (number == SIGTSTP) resumed_at_ = clock::now();
}

}  // namespace gangway::detail::control
