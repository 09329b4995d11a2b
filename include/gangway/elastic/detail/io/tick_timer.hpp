#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/deadline.hpp>

namespace gangway::detail::control {

/// Tells a state machine the time, and wakes it when it asks. Time during which this process did not run is left out:
/// a job that is suspended as a whole, or starved of CPU, must not blame the silence on its other members.
class tick_timer {
 public:
  tick_timer(asio::io_context& context, std::function<void()> wake) : timer_{context}, wake_{std::move(wake)} {}

  clock::time_point now() {
    constexpr duration forgivable = std::chrono::milliseconds{20};
    const auto real = clock::now();
    if (armed_ && real - timer_.expiry() > forgivable && seen_ < real - forgivable) {
      skipped_ += real - forgivable - std::max(timer_.expiry(), seen_);
    }
    seen_ = real;
    return real - skipped_;
  }

  /// An earlier request stands.
  void wake_by(clock::time_point when) {
    if (stopped_ || (armed_ && timer_.expiry() <= when + skipped_)) return;
    armed_ = true;
    timer_.expires_at(when + skipped_);
    timer_.async_wait([this](std::error_code cancelled) {
      if (cancelled || stopped_) return;
      now();
      armed_ = false;
      wake_();
    });
  }

  void stop() {
    stopped_ = true;
    timer_.cancel();
  }

 private:
  asio::steady_timer timer_;
  std::function<void()> wake_;
  clock::time_point seen_ = clock::now();
  duration skipped_{};
  bool armed_ = false;
  bool stopped_ = false;
};

}  // namespace gangway::detail::control
