#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>
#include <gangway/elastic/detail/driver/state/status_snapshot.hpp>

namespace gangway::detail::control {

/// All of the driver's decisions, with no I/O, threads or clock. Call `advance` with the time, then tell it what has
/// happened, then carry out `take_effects`. Call again by `next_tick` even if nothing happens.
class driver_machine {
 public:
  driver_machine(const job_options& options, driver_setup setup, clock::time_point now)
      : setup_{std::move(setup)}, job_{options, now}, staff_{job_, setup_.seed}, next_check_{now}, next_beat_{now} {
    for (std::size_t role = 0; role < job_.roles.size(); ++role) {
      groups_.emplace_back(job_, staff_.hosts, failures_, role);
    }
    job_.networks.loopback = setup_.loopback;
    if (setup_.any_program) gang_.emplace(job_, staff_);
    if (staff_.ledger) clients_.emplace(job_, *staff_.ledger);
  }
  driver_machine(const driver_machine&) = delete;
  driver_machine& operator=(const driver_machine&) = delete;

  void advance(clock::time_point now) { job_.now = now; }
  clock::time_point next_tick() const { return std::min(next_check_, staff_.hosts.next_review()); }

  void discovered(const host_list& hosts) { joiners_.discovered(hosts); }

  void receive(connection_id link, const message& what) {
    const auto known = reception_.peer_on(link);
    if (!known) return reception_.greet(link, what, ended_);
    if (worker_record* worker = reception_.worker_on(link, *known)) return hear(*worker, what);
    if (host_record* host = staff_.hosts.of(known->agent)) return hear(*host, what);
    joiners_.receive(link, what);
    if (clients_) clients_->receive(link, what);
  }

  /// To be called once for every link, whoever closed it.
  void closed(connection_id link) {
    const auto known = reception_.peer_on(link);
    if (!known) return;
    reception_.forget(link);
    joiners_.closed(link);
    if (clients_) clients_->closed(link);
    if (worker_record* worker = reception_.worker_on(link, *known)) departures_.vanished(*worker);
    agent_failed(known->agent, "died or was cut off");
  }

  /// `why` continues "the agent".
  void agent_failed(agent_id agent, const std::string& why) {
    if (host_record* host = staff_.hosts.of(agent)) staff_.lose_agent(*host, why);
  }

  /// A host that the launcher can never reach is a mistake if it is there from the start, and else just a bad host.
  void launch_failed(agent_id agent, const error& why) {
    if (why.code() == errc::unsupported && !job_.has_started_any) job_.stop(wire_error::of(why));
    agent_failed(agent, fmt::format("could not be started: {}", why.what()));
  }

  /// Callers wait that the driver cannot accept. A job that has begun may do without them.
  void stalled(const std::string& why) {
    const std::string cause = "the driver cannot accept connections: " + why;
    job_.record("driver_stalled", {{"cause", cause}});
    if (job_.generations == 0) return job_.stop(wire_error{errc::system, cause});
    failures_.add({{errc::system, cause}, job_.now, true}, job_.now, job_.options);
  }

  void stop(wire_error why, int passed_signal = 0) { job_.stop(std::move(why), passed_signal); }

  void signal_workers(int number) {
    for (const auto& [id, worker] : job_.workers) job_.signal(worker, number);
  }

  /// Ends the job at each group's next commit.
  void preempt() {
    if (gang_) return job_.stop(preempted(), SIGTERM);
    if (!std::exchange(job_.draining, true)) drain_by_ = job_.now + job_.options.grace_period;
    for (auto& [id, worker] : job_.workers) {
      worker.withdrawn = false;
      job_.ask_to_leave(worker, job_.options.grace_period);
    }
  }

  std::vector<effect> take_effects() {
    if (ended_) return std::exchange(job_.effects, {});
    if (job_.now >= next_check_) check_deadlines();
    do settle();
    while (job_.has_gone());
    if (job_.stopping && job_.workers.empty()) conclude();
    for (effect& each : job_.effects) joiners_.divert(each);
    return std::exchange(job_.effects, {});
  }

  job_status status() const { return status_of(job_, gang_.has_value()); }

 private:
  static wire_error preempted() { return {errc::revoked, "the job was preempted"}; }

  void hear(worker_record& worker, const message& what) {
    worker.heard = job_.now;
    role_group& group = groups_[worker.role];
    std::visit(overloaded{[&](const heartbeat& beat) {
                            group.receive(worker, beat);
                            if (beat.progressed) failures_.note_progress();
                            if (beat.progressed && worker.slot) staff_.hosts.note_progress(worker);
                          },
                          [&](const leaving& notice) {
                            worker.withdrawn = false;
                            worker.for_good |= notice.for_good;
                            job_.ask_to_leave(worker, job_.options.grace_period);
                            staff_.hosts.review();
                          },
                          [&](const goodbye& last) { departures_.said_goodbye(worker, last.failure); },
                          [&](const auto& report) {
                            if constexpr (requires { group.receive(worker, report); }) group.receive(worker, report);
                          }},
               what);
  }

  void hear(host_record& host, const message& what) {
    host.heard = job_.now;
    if (std::holds_alternative<leaving>(what)) return staff_.hosts.preempt(host);
    if (const auto* found = std::get_if<ports_found>(&what)) {
      host.free_ports = found->ports;
      host.seeks_ports = false;
    }
    if (const auto* news = std::get_if<worker_printed>(&what); news != nullptr && job_.find(news->worker) == nullptr) {
      job_.tell(host.link, output_taken{news->lines.size()});
    }
    std::visit(
        [&](const auto& news) {
          if constexpr (requires(worker_record& subject) { this->hear_of(subject, news); }) {
            worker_record* worker = job_.find(news.worker);
            if (worker != nullptr && worker->agent_link == host.link) this->hear_of(*worker, news);
          }
        },
        what);
  }

  void hear_of(worker_record& worker, const worker_spawned& news) { reception_.note_started(worker, news.pid); }
  void hear_of(worker_record& worker, const worker_died& /*news*/) { departures_.vanished(worker); }
  void hear_of(worker_record& worker, const worker_exited& news) {
    if (gang_ && news.status.success()) gang_->announce();
    departures_.exited(worker, news);
  }
  void hear_of(worker_record& worker, const worker_paused& news) {
    worker.paused = news.paused;
    if (worker.link == 0) worker.heard = job_.now;
  }
  void hear_of(worker_record& worker, const worker_printed& news) {
    const std::string& role = job_.roles[worker.role].sizes.name;
    job_.effects.emplace_back(deliver_output{worker.agent_link, {role, worker.rank, news.is_error, news.lines}});
  }

  void check_deadlines() {
    // A twentieth of the timeout, so that a frozen worker is found little later than promised.
    next_check_ = job_.now + std::min<duration>(heartbeat_interval(job_.options) / 5, std::chrono::milliseconds{50});
    const bool beat = job_.now >= next_beat_;
    if (beat) next_beat_ = job_.now + heartbeat_interval(job_.options);
    staff_.tick(beat);
    joiners_.tick(beat);
    if (clients_) clients_->tick(beat);
    for (auto& [id, worker] : job_.workers) {
      departures_.tick(worker, !gang_);
      if (beat) job_.tell(worker.link, heartbeat{});
    }
    if (job_.draining && job_.now >= drain_by_) job_.stop(preempted());
  }

  void settle() {
    for (const worker_record& worker : job_.take_gone()) {
      departures_.account_for(worker, groups_[worker.role].output().has_value());
    }
    if (failures_.length() >= job_.options.job_failure_limit) {
      job_.stop(wire_error{errc::job_failed,
                           fmt::format("the job has had {} in a row", counted(failures_.length(), "failure"))});
    }
    staff_.settle();
    if (clients_ && clients_->settle()) staff_.hosts.review();
    if (gang_ && !job_.stopping) gang_->settle();
    for (role_group& group : groups_) {
      if (!gang_ && !job_.stopping) group.settle();
    }
    const auto is_over = [](const role_tally& each) {
      return each.sizes.auxiliary || (each.finished && each.total() == 0);
    };
    if (std::ranges::all_of(job_.roles, is_over)) job_.stop(std::nullopt);
    if (job_.draining && job_.workers.empty()) job_.stop(preempted());
  }

  void conclude() {
    ended_ = true;
    staff_.dismiss_agents();
    job_result result{.resets = job_.resets};
    departures_.list_in(result);
    if (job_.verdict) result.failure = failures_.explain(*job_.verdict).raised();
    for (const role_group& group : groups_) result.output += group.output().value_or("");
    job_.record("job_finished", {{"status", result.failure ? 1 : 0},
                                 {"resets", result.resets},
                                 {"cause", result.failure ? result.failure->what() : ""}});
    joiners_.conclude(result.failure ? std::optional{wire_error::of(*result.failure)} : std::nullopt);
    job_.effects.emplace_back(std::move(result));
  }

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
