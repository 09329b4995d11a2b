#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <gangway/core/deadline.hpp>

namespace gangway::detail::control {

/// Measures the time from the last work that one generation keeps until the next is ready.
class downtime {
 public:
  /// The latest such word counts.
  void note_work(clock::time_point when) { last_work_ = std::max(last_work_.value_or(when), when); }

  /// For want of better: no member has survived to tell.
  void assume_work(clock::time_point when) { last_work_ = last_work_.value_or(when); }

  /// A generation is ready. Gives the seconds lost before it, which are none for the first.
  double end(clock::time_point now) {
    const auto since = std::exchange(last_work_, std::nullopt);
    return std::exchange(has_worked_, true) ? in_seconds(now - since.value_or(now)) : 0;
  }

 private:
  std::optional<clock::time_point> last_work_;
  bool has_worked_ = false;
};

}  // namespace gangway::detail::control
