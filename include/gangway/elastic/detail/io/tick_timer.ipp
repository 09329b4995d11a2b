#pragma once

#include <gangway/elastic/detail/io/tick_timer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE clock::time_point tick_timer::now() {
  constexpr duration forgivable = std::chrono::milliseconds{20};
  const auto real = clock::now();
  if (armed_ && real - timer_.expiry() > forgivable && seen_ < real - forgivable) {
    skipped_ += real - forgivable - std::max(timer_.expiry(), seen_);
  }
  seen_ = real;
  return real - skipped_;
}

GANGWAY_INLINE void tick_timer::wake_by(clock::time_point when) {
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

GANGWAY_INLINE void tick_timer::stop() {
  stopped_ = true;
  timer_.cancel();
}

}  // namespace gangway::detail::control
