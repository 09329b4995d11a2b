#pragma once

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE join_loop::join_loop(rendezvous& discovery, rendezvous_entry entry, agent_starter start_agent,
                                    join_request request, const job_options& options)
    : discovery_{discovery},
      entry_{std::move(entry)},
      start_agent_{std::move(start_agent)},
      request_{std::move(request)},
      options_{options} {
  check_hosts({entry_.self});
}

GANGWAY_INLINE std::optional<error> join_loop::serve(const std::vector<int>& stop_signals) {
  std::vector<int> watched = stop_signals;
  // These two must not kill this process: schedulers send them to every host, and the driver forwards its own.
  for (const int number : {SIGUSR1, SIGUSR2}) {
    if (std::ranges::count(watched, number) == 0) watched.push_back(number);
  }
  watched.insert(watched.end(), {SIGTSTP, SIGCONT});
  const signal_watch signals{
      watched, [&](int number) {
        if (number == SIGTSTP) return suspend();
        if (std::ranges::count(stop_signals, number) == 0) return;
        int none = 0;
        (leave_signal_.compare_exchange_strong(none, number) || number == SIGTERM ? leave_ : quit_).notify();
      }};
  error stopped{errc::revoked, "this host was stopped by a signal"};
  try {
    for (waiting_since_ = clock::now(); !try_to_join();) {
      if (wait_for_any({leave_.get(), quit_.get()}, jittered(retry_interval))) return stopped;
    }
    return std::nullopt;
  } catch (const error& thrown) {
    return thrown.code() == errc::revoked && leave_signal_ != 0 && leave_signal_ != SIGTERM ? stopped : thrown;
  }
}

GANGWAY_INLINE void join_loop::suspend() {
  const std::lock_guard lock{session_mutex_};
  session_ ? session_->suspend_during(signal_watch::stop_until_continued) : signal_watch::stop_until_continued();
}

GANGWAY_INLINE bool join_loop::try_to_join() {
  std::string cause = "no driver has registered";
  try {
    addresses_ = discovery_.find_driver(connect_timeout);
  } catch (const error& failure) {  // Keeps the last known addresses, where the driver may still be.
    cause = failure.what();
  }
  if (addresses_.empty()) return joined_at_ ? fail_driver_gone("it is no longer registered") : retry_after(cause);

  const route_search search{addresses_, key_, connect_timeout};
  if (!search.found().empty()) return run_session(search.found().front());
  if (!joined_at_ && search.failure().code() == errc::unauthorized) throw search.failure();
  // Only a refusal at the address that worked before counts. The driver's other addresses may lead to this host.
  if (joined_at_ && search.was_refused_at(*joined_at_)) return fail_driver_gone(search.failure().what());
  return retry_after(search.failure().what());
}

GANGWAY_INLINE bool join_loop::run_session(const route& to_driver) {
  std::unique_lock lock{session_mutex_};
  session_.emplace(to_driver, key_, request_, start_agent_, options_.start_timeout);
  lock.unlock();
  const join_machine& ended = session_->run(leave_.get(), leave_signal_, quit_.get());
  if (const auto& last = ended.final_message()) {
    if (last->failure) throw last->failure->to_error();
    return true;
  }
  const wire_error& cause = *ended.end_cause();
  if (cause.code == errc::invalid_argument) throw cause.to_error();
  if (ended.reply()) {
    joined_at_ = to_driver.address();
    has_logged_wait_ = false;
    waiting_since_ = clock::now();
  }
  // A duplicate name or node rank is final only on the first join. After a network failure, the driver may still list
  // this host until its heartbeat timeout.
  if (!joined_at_ && cause.code == errc::mismatch) throw cause.to_error();
  return retry_after(cause.message);
}

GANGWAY_INLINE bool join_loop::retry_after(const std::string& cause) {
  const duration limit = entry_.expects_driver && !joined_at_ ? options_.start_timeout : options_.elastic_timeout;
  const duration waited = clock::now() - waiting_since_;
  if (waited >= limit) fail(errc::timed_out, "gave up on joining after {:g} s: {}", in_seconds(limit), cause);
  if (waited >= std::chrono::seconds{2} && !std::exchange(has_logged_wait_, true)) {
    std::fprintf(stderr, "gangway: waiting to join: %s\n", cause.c_str());
  }
  return false;
}

GANGWAY_INLINE bool join_loop::fail_driver_gone(std::string_view cause) {
  fail(errc::peer_lost, "the driver is gone: {}", cause);
}

}  // namespace gangway::detail::control
