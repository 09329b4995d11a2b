#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_messages.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/launch/detail/agent/process_census.hpp>

namespace gangway::detail::control {

/// Signals and ends the processes of one worker: the first, which the agent started, and all that descend from it.
///
/// Once the first has ended, the others have `time_to_finish` to end by themselves, as a log filter or a clean-up
/// helper does. That time starts when no process is acting on a signal any more. Then they get SIGTERM. SIGKILL follows
/// one grace period after the first signal that asked any of them to stop.
class worker_tree {
 public:
  /// `watch` tells which of the processes uses the library. It must outlive this object.
  worker_tree(worker_id id, pid_t first, const death_watch::watcher& watch, duration grace_period)
      : id_{id}, first_{first}, watch_{watch}, grace_period_{grace_period} {}

  pid_t first() const { return first_; }

  void signal(const signal_worker& order, process_census& census);
  void on_first_exited();

  /// Whether it needs `tick`.
  bool is_ending() const { return kill_at_ || finishing_since_; }

  /// Sends the signals that are due. While `output_is_blocked`, the processes cannot finish printing, and get more
  /// time.
  void tick(process_census& census, bool output_is_blocked);

  /// Whether no process is left, apart from any that even SIGKILL does not end.
  bool is_gone(process_census& census) const;

 private:
  static constexpr duration time_to_finish = std::chrono::seconds{3};
  static constexpr duration time_to_die = std::chrono::seconds{20};

  void forward(int signal, process_census& census);
  void ask_to_stop(int signal, process_census& census);
  void evict(process_census& census);
  void kill_by(clock::time_point when);

  worker_id id_;
  pid_t first_;
  const death_watch::watcher& watch_;
  duration grace_period_;

  bool first_has_exited_ = false;
  bool is_abandoned_ = false;                         ///< It is killed as soon as it has saved its commit.
  std::vector<pid_t> stopping_;                       ///< Processes that were asked to stop, and may be saving.
  std::optional<clock::time_point> finishing_since_;  ///< Set once the processes are to end by themselves.
  std::optional<clock::time_point> kill_at_;
  std::optional<clock::time_point> suspended_at_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/worker_tree.ipp>
#endif
