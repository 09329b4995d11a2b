#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>
#include <gangway/elastic/detail/driver/membership/restart_env.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/downtime.hpp>

namespace gangway::detail::control {

/// Runs a program that is not known to use the library. Its ranks are fixed in its environment, so its workers of all
/// roles start together, and any change ends them all and starts them again.
class gang {
 public:
  gang(registry& job, staffing& staff);

  /// A worker has said hello, so the program can regroup by itself after all.
  void disband();

  void note_started(const worker_record& worker);

  /// Says that the gang is ready, once, and only when all of it has started.
  void announce();

  void settle();

 private:
  /// A program that uses the library would have said hello by then, and will tell when its members have joined.
  static constexpr duration time_to_say_hello = std::chrono::milliseconds{250};

  bool is_running() const { return !pids_.empty(); }
  int size_of(std::size_t role) const { return static_cast<int>(pids_[role].size()); }

  std::optional<wire_error> take_casualty();

  /// Whether a worker waits on a host that seems to be gone. The gang starts without it, and grows if it returns.
  bool is_stranded(const worker_record& worker);

  /// The workers of a role that wait to be started, and are not stranded.
  int queued(std::size_t role);

  /// Gives the queued workers that fit, in rank order, or none while any of them cannot be started.
  std::vector<worker_record*> startable();

  void gather();

  void start(const std::vector<worker_record*>& workers, const std::vector<rank_env>& places);

  void supervise();

  void restart(const std::string& why, bool costs_reset);

  registry& job_;
  staffing& staff_;
  std::vector<shortage> shortages_;              ///< By role.
  std::vector<std::vector<std::int64_t>> pids_;  ///< By role and rank, and empty between one start and the next.
  std::size_t unstarted_ = 0;
  bool announced_ = false;
  clock::time_point announce_at_;
  downtime downtime_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/restart_group.ipp>
#endif
