#pragma once

#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// Fails a job whose role stays below its minimum size for `elastic_timeout`, or can never reach that size again.
class min_size_timeout {
 public:
  /// Call this while the role has too few workers. The first call starts the timer.
  void check(driver_state& job, const role_counters& counters, int needed, int available);

  /// Call this when the role has enough workers.
  void reset() { since_.reset(); }

 private:
  std::optional<clock::time_point> since_;
  bool announced_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/min_size_timeout.ipp>
#endif
