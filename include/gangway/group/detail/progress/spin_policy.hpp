#pragma once

#include <algorithm>

#include <sched.h>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// Judges whether a waiting caller may spin, or would keep another member off its core.
///
/// Counting cores settles only the easy case. A launcher may have bound each member to one core of its own, or most
/// members may lie on other hosts. What shows then is that yields come straight back, since nobody else wants the core.
class crowding {
 public:
  explicit crowding(int members, int cores = usable_cores()) : cores_for_all_{members <= cores} {}

  bool may_spin() const { return cores_for_all_ || quick_yields_ == enough_quick_yields; }

  void count_yield(duration took) {
    quick_yields_ = took < two_switches ? std::min(quick_yields_ + 1, enough_quick_yields) : 0;
  }

 private:
  static constexpr int enough_quick_yields = 200;
  /// To another process and back takes longer than this.
  static constexpr duration two_switches = std::chrono::nanoseconds{1500};

  static int usable_cores() {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  }

  bool cores_for_all_;
  int quick_yields_ = 0;
};

}  // namespace gangway::detail
