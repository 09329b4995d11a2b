#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// The clock and timer of a state machine. The clock leaves out time during which this process did not run, so that a
/// job that is suspended as a whole, or starved of CPU, does not mistake the gap for missed heartbeats.
class tick_timer {
 public:
  tick_timer(asio::io_context& context, std::function<void()> wake) : timer_{context}, wake_{std::move(wake)} {}

  clock::time_point now();

  /// Schedules `wake`, unless it is already scheduled for an earlier time.
  void wake_by(clock::time_point when);

  void stop();

 private:
  asio::steady_timer timer_;
  std::function<void()> wake_;
  clock::time_point last_reading_ = clock::now();
  duration suspended_{};  ///< How far this clock lags behind the real one.
  bool armed_ = false;
  bool stopped_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/tick_timer.ipp>
#endif
