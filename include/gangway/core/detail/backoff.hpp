#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/error.hpp>

namespace gangway::detail {

/// Whether a retry of the same request may succeed.
inline bool is_transient(const error& failure) {
  return failure.code() == errc::peer_lost || failure.code() == errc::timed_out;
}

/// Returns early if `cancel` is requested.
inline void sleep_until(deadline until, const std::stop_token& cancel = {}) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_until(lock, cancel, until.when(), [] { return false; });
}

/// From a half of `length` to all of it, at random, so that clients that failed together do not return together.
inline duration jittered(duration length) { return length - length / 512 * random_bytes<1>()[0]; }

/// Exponential backoff with jitter: the bound on each pause is 1.5 times the previous one, up to a limit.
class backoff {
 public:
  backoff(duration first, duration longest) : next_{first}, longest_{longest} {}

  duration next() const { return next_; }

  void pause(deadline until) {
    sleep_until(std::min<deadline>(until, jittered(next_)));
    next_ = std::min(next_ + next_ / 2, longest_);
  }

 private:
  duration next_, longest_;
};

/// Calls `attempt` with backoff until it returns, throws an error that is not transient, or runs out of time.
template <class Attempt>
auto retry(deadline until, Attempt attempt) {
  using namespace std::chrono_literals;
  for (backoff pauses{20ms, 500ms};; pauses.pause(until)) {
    try {
      return attempt();
    } catch (const error& failure) {
      // A last attempt with almost no time left would only replace this error with a timeout.
      if (!is_transient(failure) || until.remaining() < 2 * pauses.next()) throw;
    }
  }
}

}  // namespace gangway::detail
