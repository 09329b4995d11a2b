#pragma once

#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

/// Ends a job that has waited too long for enough workers, or that waits for workers which will never come.
class shortage {
 public:
  void end() { since_.reset(); }

  void endure(registry& job, const role_tally& tally, int needed, int available);

 private:
  static constexpr duration worth_telling = std::chrono::seconds{2};

  std::optional<clock::time_point> since_;
  bool announced_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/min_size_timeout.ipp>
#endif
