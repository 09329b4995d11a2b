#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/membership/network_selection.hpp>
#include <gangway/elastic/detail/driver/state/effect_queue.hpp>
#include <gangway/elastic/detail/driver/state/save_barrier.hpp>
#include <gangway/elastic/detail/driver/state/worker_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

using event_fields = decltype(event::fields);

/// The state that all components of the driver share, and the only way to remove a worker or to end the job.
class driver_state {
 public:
  driver_state(job_options given, clock::time_point start);
  driver_state(const driver_state&) = delete;
  driver_state& operator=(const driver_state&) = delete;

  const job_options options;
  clock::time_point now;
  std::vector<role_counters> roles;
  worker_table workers{roles};
  effect_queue effects;
  network_selection networks;
  save_barrier saves;

  std::uint64_t generations = 0;  ///< The latest generation number, over all roles.
  int resets = 0;
  std::int64_t lost_workers = 0;
  std::optional<std::uint64_t> preempted_generation;  ///< `generations` at the latest preemption notice to any process.
  bool has_started_any = false;  ///< Until a worker has started, a launch error is a user error and fails the job.
  bool draining = false;         ///< The whole job is being preempted.
  bool is_paused = false;        ///< The job is suspended, or waits for a debugger, so no timeout runs.
  bool is_suspended = false;
  bool has_new_leaver = false;        ///< A worker has been asked to leave in this step.
  bool awaits_root_cause = false;     ///< A gang has failed for good, and the job is about to stop.
  bool stopping = false;              ///< The job has ended, and only waits for its processes to exit.
  std::optional<wire_error> failure;  ///< Why the job failed.
  bool lacked_workers = false;        ///< `failure` is that a role stayed below its minimum size.
  bool lacked_resets = false;         ///< `failure` is that the reset limit was reached.

  std::uint64_t lost_contacts = 0;  ///< How many connections to hosts and agents have ended.
  bool may_be_replaced = false;     ///< The lease has run out, and a host may have gone over to a successor.
  bool is_taking_over = false;

  /// For an effect that starts or ends a process, which only the holder of the lease may do.
  void push_once_saved(effect next);

  /// Emits an event. The overloads put the standard fields of a worker, or of a generation, before `more`.
  void emit(std::string name, event_fields fields);
  void emit(std::string name, const worker_record& worker, event_fields more = {});
  void emit(std::string name, std::size_t role, std::uint64_t generation, int size, event_fields more = {});

  /// Emits `worker_lost`, and counts it.
  void emit_loss(const worker_record& worker);

  /// Tells the user of a problem, in a `job_warning` event at the end of this step. If the job has ended by then, its
  /// result says why instead.
  void warn(std::string cause);

  /// Warns of a worker that has failed or is lost, once.
  void report_loss(worker_record& worker);

  /// Emits this step's warnings.
  void emit_warnings();

  /// Sends a signal through the worker's agent, if it has one.
  void signal(const worker_record& worker, int number, signal_purpose purpose = signal_purpose::forward);

  /// A worker that holds state leaves at its group's next commit, and is dropped after `timeout`. Others leave now.
  void request_leave(worker_record& worker, duration timeout);

  /// Takes a worker out of the job. `cause` is the worker's own error, or a predicate such as "was asked to leave".
  void remove_worker(worker_record& worker, fate ending, std::optional<wire_error> cause);

  /// `remove_worker` with `fate::left`.
  void allow_leave(worker_record& worker);

  /// `remove_worker` with `fate::dismissed`.
  void dismiss(worker_record& worker, std::string why);

  /// `remove_worker` with `fate::lost`. `reason` is one fixed word, for the `worker_lost` event.
  void drop(worker_record& worker, std::string why, const char* reason = "died");

  /// Ends the job, successfully if `why` is empty. A nonzero `signal` is sent to the workers. The first call wins.
  void stop(std::optional<wire_error> why, int signal = 0);

  /// Counts a regrouping against the reset limit. If that is exhausted, stops the job and returns false.
  bool count_reset();

 private:
  /// Tells a departing worker to exit, and sets the time at which it is killed.
  void terminate(worker_record& worker);

  void dismiss_others_on_host(const worker_record& lost);

  /// Whether others are at work, or hold commits, that should not be given up because this new worker has failed.
  bool goes_on_without(const worker_record& newcomer) const;

  int stop_signal_ = 0;
  std::vector<std::string> warnings_;
  std::string first_loss_of_step_;
  int losses_of_step_ = 0;
};

/// A sentence that names a departing worker and says why it departs.
std::string describe_departure(const worker_record& worker);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/driver_state.ipp>
#endif
