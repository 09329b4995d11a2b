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

/// Works out a job's generations, and the time lost between them, from its events.
class chronicle {
 public:
  static constexpr std::size_t most_remembered = 1000;

  /// `time` counts from the job's start. Gives the generations whose account this event has closed.
  std::vector<generation_result> note(const event& what, duration time);

  void list_in(job_result& result) const;

 private:
  struct role_account {
    std::optional<generation_result> current;
    std::optional<duration> revoked;
    duration time_lost{};
  };

  generation_result close(role_account& role, duration worked_until, duration now);

  std::map<std::string, role_account> roles_;
  std::deque<generation_result> closed_;
  std::int64_t forgotten_ = 0;
  duration elapsed_{};
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/generation_history.ipp>
#endif
