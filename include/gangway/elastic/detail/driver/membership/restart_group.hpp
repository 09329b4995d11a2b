#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/driver/services/node_list.hpp>
#include <gangway/elastic/detail/driver/state/root_cause.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/downtime.hpp>

namespace gangway::detail::control {

/// Runs a program that might not use the library as a gang, as torchrun does. Ranks are fixed in the environment, so
/// the workers of all roles start together, and any change stops and restarts them all.
class restart_group {
 public:
  restart_group(driver_state& job, scheduler& scheduling, node_list& nodes, failure_tracker& failures);

  /// Ends gang mode. A worker has registered, so the program uses the library and can regroup in place.
  void disband();

  /// Supervises the gang that an earlier driver has started, whose ranks are in the roles' rosters.
  void restore(const job_record& record);
  void add_to(job_record& record) const;

  void on_started(const worker_record& worker);

  void on_gone(const worker_record& worker);

  /// Names the root cause of the last attempt, whose workers must all be gone.
  void conclude_attempt();

  /// Emits `generation_ready` if every worker has started. Does so once for each generation.
  void announce();

  void reconcile();

 private:
  /// A program that uses the library registers within this time, and its group then announces itself.
  static constexpr duration time_to_register = std::chrono::milliseconds{250};

  /// The longest that the other ranks run on after a failure, so that one that is still exiting can say why.
  static constexpr duration time_to_explain = std::chrono::seconds{5};

  /// The first loss in the running gang, while its restart is delayed.
  struct pending_restart {
    std::string cause;
    clock::time_point latest;
  };

  bool is_running() const { return !pids_.empty(); }
  bool is_last_attempt() const { return job_.options.reset_limit && job_.resets >= *job_.options.reset_limit; }
  int size_of(std::size_t role) const { return static_cast<int>(pids_[role].size()); }

  std::optional<wire_error> take_first_loss();

  /// Whether a worker's host seems to be gone. The gang starts without the worker, and grows if the host returns.
  bool is_on_lost_host(const worker_record& worker);

  /// The number of a role's queued workers, not counting those on lost hosts.
  int queued(std::size_t role);

  /// The queued workers that fit the roles' sizes, in rank order. Empty while any of them still waits for its agent.
  std::vector<worker_record*> startable();

  void try_start();

  void start(const std::vector<worker_record*>& workers, std::vector<rank_env> environments);

  /// Restarts the running gang after a loss or when it can grow, and ends the job when it has finished.
  void supervise();

  /// Notes what a rank's failure says about its cause.
  void note_failure(const worker_record& worker);

  /// Whether the first cause may yet show itself. A restart waits only if the failures so far blame a peer, and the
  /// job's end whenever a rank has failed with an error of its own.
  bool awaits_explanation();

  void restart(const std::string& why, bool counts_as_reset);

  driver_state& job_;
  scheduler& scheduler_;
  node_list& nodes_;
  failure_tracker& failures_;
  root_cause_search search_;
  std::optional<pending_restart> pending_;
  bool has_error_exit_ = false;  ///< A rank of this attempt has exited with an error status, or has blamed a peer.
  bool has_own_cause_ = false;   ///< One has failed, and has not blamed a peer.
  bool is_gang_broken_ = false;  ///< A rank of this attempt has exited, so its collectives cannot finish.
  /// Under an arbiter, an agent that is cut off keeps its ranks for a successor, until this time at the latest.
  clock::time_point gang_ends_by_;
  std::vector<worker_id> stopped_;  ///< The ranks of the last gang, for as long as the next one waits for them.
  clock::time_point started_at_;
  std::vector<min_size_timeout> min_size_timeouts_;  ///< By role.
  std::vector<std::vector<std::int64_t>> pids_;      ///< By role and rank. Empty while no gang is running.
  std::size_t unstarted_ = 0;
  bool announced_ = false;
  clock::time_point announce_at_;
  downtime downtime_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/restart_group.ipp>
#endif
