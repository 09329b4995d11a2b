#pragma once

#include <gangway/elastic/detail/io/tick_timer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE clock::time_point tick_timer::now() {
  constexpr duration tolerance = std::chrono::milliseconds{20};
  const auto real = clock::now();
  // A timer that is overdue shows that the process was not running.
  if (armed_ && real - timer_.expiry() > tolerance && last_reading_ < real - tolerance) {
    suspended_ += real - tolerance - std::max(timer_.expiry(), last_reading_);
  }
  last_reading_ = real;
  return real - suspended_;
}

GANGWAY_INLINE void tick_timer::wake_by(clock::time_point when) {
  if (stopped_ || (armed_ && timer_.expiry() <= when + suspended_)) return;
  armed_ = true;
  timer_.expires_at(when + suspended_);
  timer_.async_wait([this](std::error_code cancelled) {
    if (cancelled || stopped_) return;
    now();
    armed_ = false;
    wake_();
  });
}

GANGWAY_INLINE void tick_timer::stop() {
  stopped_ = true;
  timer_.cancel();
}

}  // namespace gangway::detail::control
