#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>

namespace gangway::detail {

/// Whether the same request may well succeed later.
inline bool may_pass(const error& failure) {
  return failure.code() == errc::peer_lost || failure.code() == errc::timed_out;
}

inline void rest(deadline until, const std::stop_token& cancel = {}) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_until(lock, cancel, until.when(), [] { return false; });
}

/// The pauses between attempts, each half as long again as the one before.
class backoff {
 public:
  backoff(duration first, duration longest) : next_{first}, longest_{longest} {}

  duration next() const { return next_; }

  void pause(deadline until) {
    rest(std::min<deadline>(until, next_));
    next_ = std::min(next_ + next_ / 2, longest_);
  }

 private:
  duration next_, longest_;
};

/// Calls `attempt` until it returns, fails for a lasting reason, or is out of time.
template <class Attempt>
auto retry(deadline until, Attempt attempt) {
  using namespace std::chrono_literals;
  for (backoff pauses{20ms, 500ms};; pauses.pause(until)) {
    try {
      return attempt();
    } catch (const error& failure) {
      // A last attempt with no time to work in would only hide this cause behind a timeout.
      if (!may_pass(failure) || until.remaining() < 2 * pauses.next()) throw;
    }
  }
}

}  // namespace gangway::detail
