#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>
#include <gangway/elastic/result.hpp>

namespace gangway::detail::control {

/// Reconstructs a job's generations, and the time lost between them, from the driver's events.
class generation_history {
 public:
  static constexpr std::size_t max_generations = 1000;

  /// `time` counts from the job's start. Returns the generations that this event has ended.
  std::vector<generation_result> on_event(const event& what, duration time);

  /// Fills in the result's generations and times.
  void add_to(job_result& result) const;

 private:
  struct role_history {
    std::optional<generation_result> current;
    std::optional<duration> revoked;
    duration time_lost{};
  };

  generation_result close(role_history& role, duration worked_until, duration now);

  std::map<std::string, role_history> roles_;
  std::deque<generation_result> closed_;
  std::int64_t omitted_ = 0;
  duration elapsed_{};
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/generation_history.ipp>
#endif
