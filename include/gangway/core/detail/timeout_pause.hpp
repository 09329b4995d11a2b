#pragma once

#include <atomic>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// While one of these exists, no group in this process times out a call or a silent peer. Afterwards each timeout
/// starts again. A worker has one while its job is suspended, or a debugger has stopped one of its peers.
class timeout_pause {
 public:
  timeout_pause() { ++count_; }
  timeout_pause(const timeout_pause&) = delete;
  timeout_pause& operator=(const timeout_pause&) = delete;
  ~timeout_pause() {
    restart_timeouts(clock::now());
    --count_;
  }

  static bool is_active() { return count_ > 0; }

  /// For a pause that was noticed only after its end.
  static void restart_timeouts(clock::time_point now) { last_end_ = now.time_since_epoch().count(); }

  /// No timeout counts the time before this.
  static clock::time_point last_end(clock::time_point now) {
    return is_active() ? now : clock::time_point{duration{last_end_}};
  }

 private:
  static inline std::atomic<int> count_ = 0;
  static inline std::atomic<duration::rep> last_end_ = 0;
};

}  // namespace gangway::detail
