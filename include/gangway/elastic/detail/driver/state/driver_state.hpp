#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/network_selection.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The driver's record of every worker, and the one way in which a worker comes, moves on and goes. The other parts
/// of the driver share it, and through it the time, the options and the effects.
class registry {
 public:
  registry(job_options given, clock::time_point start);

  const job_options options;
  clock::time_point now;
  std::vector<role_tally> roles;
  std::map<worker_id, worker_record> workers;  ///< Oldest first.
  std::vector<effect> effects;
  control::networks networks;

  std::uint64_t generations = 0;
  int resets = 0;
  bool has_started_any = false;       ///< Until then, a program that cannot be executed is a mistake, and not bad luck.
  bool draining = false;              ///< The whole job is being preempted.
  bool stopping = false;              ///< The job is over, but for waiting until its processes are gone.
  std::optional<wire_error> verdict;  ///< Why it failed.

  void tell(connection_id link, message what);
  void record(std::string name, decltype(event::fields) fields);
  void record(std::string name, const worker_record& worker, decltype(event::fields) more = {});

  void record(std::string name, std::size_t role, std::uint64_t generation, int size,
              decltype(event::fields) more = {});

  worker_record& enrol(std::size_t role, std::string host, std::optional<int> slot, int rank);

  worker_record* find(worker_id id);

  void advance(worker_record& worker, stage next);

  void signal(const worker_record& worker, int number) { tell(worker.agent_link, signal_worker{worker.id, number}); }

  /// A worker that has state to hand over goes at its group's next commit, and any other at once.
  void ask_to_leave(worker_record& worker, duration patience);

  void let_go(worker_record& worker) { retire(worker, fate::left, wire_error{errc::revoked, "was asked to leave"}); }
  void dismiss(worker_record& worker, std::string why);
  void drop(worker_record& worker, std::string why);

  /// Takes a worker out of the job. A cause is a sentence about it, less the subject, or else its own error.
  void retire(worker_record& worker, fate ending, std::optional<wire_error> cause);

  /// Nothing more will be heard of this worker.
  void write_off(worker_record& worker);

  /// Removes the records that have been written off. Until this call, no record moves or disappears.
  std::vector<worker_record> take_gone();
  bool has_gone() const { return !gone_.empty(); }

  /// Ends the job, with success if there is no `failure`. A `passed_signal` tells the workers in its own way.
  void stop(std::optional<wire_error> failure, int passed_signal = 0);

  /// False, with the job stopped, if the limit allows no more.
  bool spend_reset();

  static std::string account_of(const worker_record& worker);

 private:
  /// Tells a departing worker, and settles how long its process may take to go.
  void see_out(worker_record& worker);

  void drop_neighbours(const worker_record& lost);

  worker_id last_id_ = 0;
  std::vector<worker_id> gone_;
  int passed_signal_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/driver_state.ipp>
#endif
