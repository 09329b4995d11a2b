#pragma once

#include <algorithm>
#include <chrono>

namespace gangway {

using clock = std::chrono::steady_clock;

/// How long a wait may take. Options hold these.
using duration = clock::duration;

/// When a wait gives up. Functions that wait take one, and a length of time converts to it: `store.get("key", 5s)`.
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
  /// Keeps `hours::max()` and its like from overflowing into the past.
  static duration bounded(std::chrono::duration<double> length) {
    constexpr std::chrono::duration<double> longest = std::chrono::years{100};
    return std::chrono::round<duration>(std::clamp(length, -longest, longest));
  }

  clock::time_point when_;
};

namespace detail {

/// For messages.
inline double in_seconds(duration length) { return std::chrono::duration<double>{length}.count(); }

}  // namespace detail
}  // namespace gangway
