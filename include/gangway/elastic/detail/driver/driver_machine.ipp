#pragma once

#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_machine::driver_machine(const job_options& options, driver_setup setup, clock::time_point now)
    : setup_{std::move(setup)}, job_{options, now}, staff_{job_, setup_.seed}, next_check_{now}, next_beat_{now} {
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    groups_.emplace_back(job_, staff_.hosts, failures_, role);
  }
  job_.networks.loopback = setup_.loopback;
  if (setup_.any_program) gang_.emplace(job_, staff_);
  if (staff_.ledger) clients_.emplace(job_, *staff_.ledger);
}

GANGWAY_INLINE void driver_machine::receive(connection_id link, const message& what) {
  const auto known = reception_.peer_on(link);
  if (!known) return reception_.greet(link, what, ended_);
  if (worker_record* worker = reception_.worker_on(link, *known)) return hear(*worker, what);
  if (host_record* host = staff_.hosts.of(known->agent)) return hear(*host, what);
  joiners_.receive(link, what);
  if (clients_) clients_->receive(link, what);
}

GANGWAY_INLINE void driver_machine::closed(connection_id link) {
  const auto known = reception_.peer_on(link);
  if (!known) return;
  reception_.forget(link);
  joiners_.closed(link);
  if (clients_) clients_->closed(link);
  if (worker_record* worker = reception_.worker_on(link, *known)) departures_.vanished(*worker);
  agent_failed(known->agent, "died or was cut off");
}

GANGWAY_INLINE void driver_machine::agent_failed(agent_id agent, const std::string& why) {
  if (host_record* host = staff_.hosts.of(agent)) staff_.lose_agent(*host, why);
}

GANGWAY_INLINE void driver_machine::launch_failed(agent_id agent, const error& why) {
  if (why.code() == errc::unsupported && !job_.has_started_any) job_.stop(wire_error::of(why));
  agent_failed(agent, fmt::format("could not be started: {}", why.what()));
}

GANGWAY_INLINE void driver_machine::stalled(const std::string& why) {
  const std::string cause = "the driver cannot accept connections: " + why;
  job_.record("driver_stalled", {{"cause", cause}});
  if (job_.generations == 0) return job_.stop(wire_error{errc::system, cause});
  failures_.add({{errc::system, cause}, job_.now, true}, job_.now, job_.options);
}

GANGWAY_INLINE void driver_machine::signal_workers(int number) {
  for (const auto& [id, worker] : job_.workers) job_.signal(worker, number);
}

GANGWAY_INLINE void driver_machine::preempt() {
  if (gang_) return job_.stop(preempted(), SIGTERM);
  if (!std::exchange(job_.draining, true)) drain_by_ = job_.now + job_.options.grace_period;
  for (auto& [id, worker] : job_.workers) {
    worker.withdrawn = false;
    job_.ask_to_leave(worker, job_.options.grace_period);
  }
}

GANGWAY_INLINE std::vector<effect> driver_machine::take_effects() {
  if (ended_) return std::exchange(job_.effects, {});
  if (job_.now >= next_check_) check_deadlines();
  do settle();
  while (job_.has_gone());
  if (job_.stopping && job_.workers.empty()) conclude();
  for (effect& each : job_.effects) joiners_.divert(each);
  return std::exchange(job_.effects, {});
}

GANGWAY_INLINE void driver_machine::hear(worker_record& worker, const message& what) {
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

GANGWAY_INLINE void driver_machine::hear(host_record& host, const message& what) {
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

GANGWAY_INLINE void driver_machine::hear_of(worker_record& worker, const worker_exited& news) {
  if (gang_ && news.status.success()) gang_->announce();
  departures_.exited(worker, news);
}

GANGWAY_INLINE void driver_machine::hear_of(worker_record& worker, const worker_paused& news) {
  worker.paused = news.paused;
  if (worker.link == 0) worker.heard = job_.now;
}

GANGWAY_INLINE void driver_machine::hear_of(worker_record& worker, const worker_printed& news) {
  const std::string& role = job_.roles[worker.role].sizes.name;
  job_.effects.emplace_back(deliver_output{worker.agent_link, {role, worker.rank, news.is_error, news.lines}});
}

GANGWAY_INLINE void driver_machine::check_deadlines() {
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

GANGWAY_INLINE void driver_machine::settle() {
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

GANGWAY_INLINE void driver_machine::conclude() {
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

}  // namespace gangway::detail::control
