#pragma once

#include <algorithm>

#include <sched.h>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// Decides whether a waiting thread may spin, or would take the core from another member (oversubscription).
///
/// Counting cores settles only the easy case. A launcher may have bound each member to its own core, or most members
/// may be on other hosts. The sign of both is that yields return at once, because no other thread wants the core.
class spin_policy {
 public:
  explicit spin_policy(int members, int cores = usable_cores()) : cores_for_all_{members <= cores} {}

  bool may_spin() const { return cores_for_all_ || quick_yields_ == enough_quick_yields; }

  void count_yield(duration took) {
    quick_yields_ = took < two_switches ? std::min(quick_yields_ + 1, enough_quick_yields) : 0;
  }

 private:
  static constexpr int enough_quick_yields = 200;
  /// A context switch to another process and back takes longer than this.
  static constexpr duration two_switches = std::chrono::nanoseconds{1500};

  static int usable_cores() {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  }

  bool cores_for_all_;
  int quick_yields_ = 0;
};

}  // namespace gangway::detail
