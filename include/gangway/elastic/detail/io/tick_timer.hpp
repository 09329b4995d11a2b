#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// Tells a state machine the time, and wakes it when it asks. Time during which this process did not run is left out:
/// a job that is suspended as a whole, or starved of CPU, must not blame the silence on its other members.
class tick_timer {
 public:
  tick_timer(asio::io_context& context, std::function<void()> wake) : timer_{context}, wake_{std::move(wake)} {}

  clock::time_point now();

  /// An earlier request stands.
  void wake_by(clock::time_point when);

  void stop();

 private:
  asio::steady_timer timer_;
  std::function<void()> wake_;
  clock::time_point seen_ = clock::now();
  duration skipped_{};
  bool armed_ = false;
  bool stopped_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/tick_timer.ipp>
#endif
