#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/elastic/detail/driver/driver_setup.hpp>
#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway::detail::control {

class driver_state;
class exit_handler;
class failure_tracker;
class job_ending;
class join_service;
class pause_handler;
class placement_service;
class record_keeper;
class registration_service;
class restart_group;
class role_rendezvous;
class scheduler;
class silence_timeout;
class takeover;
struct host_record;
struct worker_record;

/// The driver as a state machine: all of its decisions, with no I/O, threads or clock. It routes each input to the
/// component that handles it, then lets every component reconcile.
///
/// For each step, call `set_time`, report the inputs, and perform `take_effects`. Take a step by `next_tick` even if
/// there is no input.
class driver_machine {
 public:
  driver_machine(const job_options& options, driver_setup setup, clock::time_point now);
  driver_machine(const driver_machine&) = delete;
  driver_machine& operator=(const driver_machine&) = delete;
  ~driver_machine();

  /// `now` may leave out time for which the driver did not run. `lag` is how much: the others await its heartbeats by
  /// the real clock.
  void set_time(clock::time_point now, duration lag = {});
  clock::time_point next_tick() const;

  void on_discovery(const host_list& hosts);

  void on_message(connection_id connection, const message& what);

  /// Call this once for every connection, whichever side closed it.
  void on_closed(connection_id connection);

  /// `why` is a predicate for "the agent", such as "exited with status 1".
  void on_agent_failed(agent_id agent, const std::string& why);

  /// A host that the launcher can never reach fails the job if no worker has started yet. Later it is just a bad host.
  void on_launch_failed(agent_id agent, const error& why);

  /// The driver cannot accept a pending connection. This fails the job only if no generation has formed yet.
  void on_accept_failed(const std::string& why);

  /// Whether the arbiter's lease is certain to be this driver's, as it is at first.
  void on_lease(bool is_held);

  /// Answers a `save_record`.
  void on_record_saved(std::uint64_t serial);

  /// Ends the job now, even without the lease. A nonzero `signal` is sent to the workers, which then have the grace
  /// period to exit.
  void stop(wire_error why, int signal = 0);

  void signal_workers(int signal);

  /// Ends the job at each group's next commit.
  void preempt();

  /// Stops the workers and pauses every timeout. A later step calls `on_suspended`.
  void suspend(std::function<void()> on_suspended);
  void resume();

  std::vector<effect> take_effects();

  /// The job's status, without its recent events.
  job_status status() const;

  /// Whether the job failed because a role stayed below its minimum size.
  bool lacked_workers() const;

 private:
  void on_hello(connection_id connection, const message& what);
  void on_worker_message(worker_record& worker, const message& what);
  void on_worker_event(const worker_record& worker, const worker_event& emitted);
  void on_agent_message(host_record& host, const message& what);
  void on_activity(const host_record& host, const worker_activity& seen);

  /// The worker that an agent's message is about, or null if that agent is no longer responsible for it.
  worker_record* worker_of(const host_record& host, worker_id id);

  /// Rebuilds the tables of a successor from what it has heard so far. Does nothing in any other driver.
  void complete_takeover();

  void check_deadlines();

  /// Moves the job towards its desired state: accounts for exits, schedules workers, and forms groups.
  void reconcile();

  void finish();

  // The components are held by pointer so that the runtime compiles without their headers.
  driver_setup setup_;
  std::unique_ptr<driver_state> job_;
  std::unique_ptr<scheduler> scheduler_;
  std::unique_ptr<failure_tracker> failures_;
  std::unique_ptr<exit_handler> exits_;
  std::unique_ptr<job_ending> ending_;
  std::unique_ptr<pause_handler> pauses_;
  std::unique_ptr<join_service> joins_;
  std::unique_ptr<placement_service> placements_;  ///< Null in a job without resources.
  std::unique_ptr<restart_group> gang_;       ///< Replaces `rendezvous_` until a worker registers. Null after that.
  std::unique_ptr<silence_timeout> silence_;  ///< Applies while there is a gang.
  std::vector<role_rendezvous> rendezvous_;   ///< By role.
  std::unique_ptr<registration_service> registrations_;
  std::unique_ptr<record_keeper> keeper_;  ///< Null in a job with no arbiter.
  std::unique_ptr<takeover> takeover_;     ///< Set only while a successor waits for the job's processes.

  clock::time_point next_check_;
  clock::time_point next_heartbeat_;  ///< On the real clock.
  duration lag_{};
  bool has_finished_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/driver_machine.ipp>
#endif
