#pragma once

#include <cstdint>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>

namespace gangway::detail::control {

/// The progress timeout of a gang. Such workers make no commits, so their only sign of progress is their output.
class silence_timeout {
 public:
  /// If no rank has printed for the progress timeout, counts a failure and has the gang restarted, as after a loss.
  void check(driver_state& job, failure_tracker& failures);

 private:
  std::uint64_t generation_ = 0;
  clock::time_point started_at_, active_at_;
  bool has_expired_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/silence_timeout.ipp>
#endif
