#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <gangway/core/deadline.hpp>

namespace gangway::detail::control {

/// Measures the time lost to a regrouping: from a generation's last commit until the next generation is ready.
class downtime {
 public:
  /// A survivor reports the time of its last commit. The latest report wins.
  void note_work(clock::time_point when) { last_work_ = std::max(last_work_.value_or(when), when); }

  /// A fallback, used only if no survivor has reported.
  void assume_work(clock::time_point when) { last_work_ = last_work_.value_or(when); }

  /// Call this when a generation is ready. Returns the seconds lost before it, or 0 for the first generation.
  double end(clock::time_point now) {
    const auto since = std::exchange(last_work_, std::nullopt);
    return std::exchange(has_worked_, true) ? in_seconds(now - since.value_or(now)) : 0;
  }

 private:
  std::optional<clock::time_point> last_work_;
  bool has_worked_ = false;
};

}  // namespace gangway::detail::control
