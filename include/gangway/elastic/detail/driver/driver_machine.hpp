#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>
#include <gangway/elastic/detail/driver/state/status_snapshot.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// All of the driver's decisions, with no I/O, threads or clock. Call `advance` with the time, then tell it what has
/// happened, then carry out `take_effects`. Call again by `next_tick` even if nothing happens.
class driver_machine {
 public:
  driver_machine(const job_options& options, driver_setup setup, clock::time_point now);
  driver_machine(const driver_machine&) = delete;
  driver_machine& operator=(const driver_machine&) = delete;

  void advance(clock::time_point now) { job_.now = now; }
  clock::time_point next_tick() const { return std::min(next_check_, staff_.hosts.next_review()); }

  void discovered(const host_list& hosts) { joiners_.discovered(hosts); }

  void receive(connection_id link, const message& what);

  /// To be called once for every link, whoever closed it.
  void closed(connection_id link);

  /// `why` continues "the agent".
  void agent_failed(agent_id agent, const std::string& why);

  /// A host that the launcher can never reach is a mistake if it is there from the start, and else just a bad host.
  void launch_failed(agent_id agent, const error& why);

  /// Callers wait that the driver cannot accept. A job that has begun may do without them.
  void stalled(const std::string& why);

  void stop(wire_error why, int passed_signal = 0) { job_.stop(std::move(why), passed_signal); }

  void signal_workers(int number);

  /// Ends the job at each group's next commit.
  void preempt();

  std::vector<effect> take_effects();

  job_status status() const { return status_of(job_, gang_.has_value()); }

 private:
  static wire_error preempted() { return {errc::revoked, "the job was preempted"}; }

  void hear(worker_record& worker, const message& what);

  void hear(host_record& host, const message& what);

  void hear_of(worker_record& worker, const worker_spawned& news) { reception_.note_started(worker, news.pid); }
  void hear_of(worker_record& worker, const worker_died& /*news*/) { departures_.vanished(worker); }
  void hear_of(worker_record& worker, const worker_exited& news);
  void hear_of(worker_record& worker, const worker_paused& news);
  void hear_of(worker_record& worker, const worker_printed& news);

  void check_deadlines();

  void settle();

  void conclude();

  driver_setup setup_;
  registry job_;
  staffing staff_;
  host_desk joiners_{job_, staff_, setup_.own_host};
  failure_record failures_;
  departures departures_{job_, staff_, failures_};
  std::vector<role_group> groups_;  ///< One for each role.
  std::optional<gang> gang_;        ///< Stands in for them until a worker says hello.
  std::optional<client_desk> clients_;
  reception reception_{setup_, job_, staff_, joiners_, clients_, gang_};
  clock::time_point next_check_;
  clock::time_point next_beat_;
  clock::time_point drain_by_;
  bool ended_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/driver_machine.ipp>
#endif
