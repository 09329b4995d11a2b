#pragma once

#include <algorithm>
#include <chrono>

namespace gangway {

using clock = std::chrono::steady_clock;

/// The type of every timeout and interval in the options.
using duration = clock::duration;

/// The time at which a wait gives up. A duration converts to one, counted from now: `store.get("key", 5s)`.
class deadline {
 public:
  deadline(clock::time_point when) : when_{when} {}

  template <class Rep, class Period>
  deadline(std::chrono::duration<Rep, Period> from_now) : when_{clock::now() + bounded(from_now)} {}

  clock::time_point when() const { return when_; }
  bool passed() const { return clock::now() >= when_; }
  duration remaining() const { return std::max(when_ - clock::now(), duration::zero()); }

  friend auto operator<=>(const deadline&, const deadline&) = default;

 private:
  /// Clamps the length, so that a value such as `hours::max()` does not overflow into the past.
  static duration bounded(std::chrono::duration<double> length) {
    constexpr std::chrono::duration<double> longest = std::chrono::years{100};
    return std::chrono::round<duration>(std::clamp(length, -longest, longest));
  }

  clock::time_point when_;
};

namespace detail {

/// For printing a duration in a message.
inline double in_seconds(duration length) { return std::chrono::duration<double>{length}.count(); }

}  // namespace detail
}  // namespace gangway
