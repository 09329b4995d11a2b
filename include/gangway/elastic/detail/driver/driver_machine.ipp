#pragma once

#include <algorithm>
#include <utility>
#include <variant>

#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/failover/record_keeper.hpp>
#include <gangway/elastic/detail/driver/failover/takeover.hpp>
#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/driver/membership/job_ending.hpp>
#include <gangway/elastic/detail/driver/membership/pause_handler.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>
#include <gangway/elastic/detail/driver/membership/silence_timeout.hpp>
#include <gangway/elastic/detail/driver/scheduling/device_sharing.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>
#include <gangway/elastic/detail/driver/state/status_snapshot.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_machine::driver_machine(const job_options& options, driver_setup setup, clock::time_point now)
    : setup_{std::move(setup)},
      job_{std::make_unique<driver_state>(options, now)},
      scheduler_{std::make_unique<scheduler>(*job_, setup_.seed)},
      failures_{std::make_unique<failure_tracker>()},
      exits_{std::make_unique<exit_handler>(*job_, *scheduler_, *failures_)},
      ending_{std::make_unique<job_ending>(*job_, *failures_)},
      pauses_{std::make_unique<pause_handler>(*job_)},
      joins_{std::make_unique<join_service>(*job_, *scheduler_, setup_)},
      silence_{std::make_unique<silence_timeout>()},
      next_check_{now},
      next_heartbeat_{now} {
  job_->networks.loopback = setup_.loopback;
  for (std::size_t role = 0; role < job_->roles.size(); ++role) {
    rendezvous_.emplace_back(*job_, scheduler_->hosts, *failures_, role);
  }
  if (setup_.any_program) gang_ = std::make_unique<restart_group>(*job_, *scheduler_, joins_->nodes(), *failures_);
  if (scheduler_->ledger) placements_ = std::make_unique<placement_service>(*job_, *scheduler_->ledger);
  registrations_ =
      std::make_unique<registration_service>(setup_, *job_, *scheduler_, *joins_, placements_.get(), gang_);
  if (setup_.term.epoch == 0) return;
  const driver_parts parts{setup_,   *job_,   *scheduler_,       *failures_, *exits_,
                           *ending_, *joins_, placements_.get(), gang_,      rendezvous_};
  keeper_ = std::make_unique<record_keeper>(parts);
  if (const auto inherited = std::exchange(setup_.term.inherited, std::nullopt))
    takeover_ = std::make_unique<takeover>(parts, *inherited);
}

GANGWAY_INLINE driver_machine::~driver_machine() = default;

GANGWAY_INLINE void driver_machine::set_time(clock::time_point now, duration lag) {
  job_->now = now;
  lag_ = lag;
}

GANGWAY_INLINE clock::time_point driver_machine::next_tick() const {
  return takeover_ ? next_check_ : std::min(next_check_, scheduler_->hosts.next_scheduling());
}

GANGWAY_INLINE void driver_machine::on_discovery(const host_list& hosts) {
  if (takeover_) takeover_->on_discovery(hosts);
  joins_->on_discovery(hosts);
}

GANGWAY_INLINE void driver_machine::on_message(connection_id connection, const message& what) {
  if (takeover_ && takeover_->keep(connection, what)) return;
  const auto sender = registrations_->peer_on(connection);
  if (!sender) return on_hello(connection, what);
  if (worker_record* worker = registrations_->worker_on(connection, *sender)) return on_worker_message(*worker, what);
  if (host_record* host = scheduler_->hosts.of(sender->agent)) return on_agent_message(*host, what);
  if (const auto* beat = std::get_if<heartbeat>(&what)) {
    beat->pause == pause_reason::suspended ? pauses_->suspend(connection) : pauses_->resume(connection);
  }
  joins_->on_message(connection, what);
  if (placements_) placements_->on_message(connection, what);
}

GANGWAY_INLINE void driver_machine::on_closed(connection_id connection) {
  if (takeover_ && takeover_->keep(connection, std::nullopt)) return;
  const auto sender = registrations_->peer_on(connection);
  if (!sender) return;
  registrations_->on_closed(connection);
  pauses_->resume(connection);
  joins_->on_closed(connection);
  if (placements_) placements_->on_closed(connection);
  if (worker_record* worker = registrations_->worker_on(connection, *sender)) exits_->on_disconnected(*worker);
  on_agent_failed(sender->agent, "died or became unreachable");
}

GANGWAY_INLINE void driver_machine::on_agent_failed(agent_id agent, const std::string& why) {
  if (host_record* host = scheduler_->hosts.of(agent)) scheduler_->on_agent_lost(*host, why);
}

GANGWAY_INLINE void driver_machine::on_launch_failed(agent_id agent, const error& why) {
  // Under an arbiter there is no launcher: the host has left while its agent's start waited for the record.
  if (!keeper_ && why.code() == errc::unsupported && !job_->has_started_any) job_->stop(wire_error::of(why));
  on_agent_failed(agent, fmt::format("could not be started: {}", why.what()));
}

GANGWAY_INLINE void driver_machine::on_accept_failed(const std::string& why) {
  const std::string cause = "the driver cannot accept connections: " + why;
  job_->emit("driver_stalled", {{"cause", cause}});
  if (job_->generations == 0) return job_->stop(wire_error{errc::system, cause});
  job_->warn(cause);
  failures_->remember({{errc::system, cause}, job_->now, true});
}

GANGWAY_INLINE void driver_machine::on_lease(bool is_held) {
  if (keeper_) keeper_->on_lease(is_held);
}

GANGWAY_INLINE void driver_machine::on_record_saved(std::uint64_t serial) {
  if (keeper_) keeper_->on_saved(serial);
}

GANGWAY_INLINE void driver_machine::stop(wire_error why, int signal) {
  complete_takeover();
  job_->stop(std::move(why), signal);
  job_->saves.lift();
}

GANGWAY_INLINE void driver_machine::signal_workers(int signal) {
  for (const auto& [id, worker] : job_->workers) job_->signal(worker, signal);
}

GANGWAY_INLINE void driver_machine::preempt() {
  complete_takeover();
  ending_->preempt(gang_ != nullptr);
}

GANGWAY_INLINE void driver_machine::suspend(std::function<void()> on_suspended) {
  pauses_->suspend(0, std::move(on_suspended));
}

GANGWAY_INLINE void driver_machine::resume() { pauses_->resume(0); }

GANGWAY_INLINE std::vector<effect> driver_machine::take_effects() {
  if (has_finished_) return job_->effects.take();
  if (takeover_ && takeover_->is_due()) complete_takeover();
  if (job_->now >= next_check_) check_deadlines();
  if (!takeover_) {
    do reconcile();
    while (job_->workers.has_gone());
    job_->emit_warnings();
    const bool is_over = job_->stopping && job_->workers.empty();
    if (is_over && gang_) gang_->conclude_attempt();
    if (keeper_) keeper_->save_if_due();
    if (is_over && (!keeper_ || keeper_->may_report_result())) finish();
  }
  std::vector<effect> effects = job_->effects.take();
  for (effect& each : effects) {
    joins_->redirect(each);
    pauses_->add_reason(each);
  }
  return effects;
}

GANGWAY_INLINE job_status driver_machine::status() const { return status_snapshot(*job_, gang_ != nullptr); }

GANGWAY_INLINE bool driver_machine::lacked_workers() const { return job_->lacked_workers; }

GANGWAY_INLINE void driver_machine::on_hello(connection_id connection, const message& what) {
  registrations_->on_hello(connection, what, has_finished_);
  const auto* hello = std::get_if<worker_hello>(&what);
  if (hello == nullptr || !hello->standing) return;
  if (worker_record* worker = registrations_->worker_on(connection, {.worker = hello->worker})) {
    rendezvous_[worker->role].on_attached(*worker, *hello->standing);
  }
}

GANGWAY_INLINE void driver_machine::on_worker_message(worker_record& worker, const message& what) {
  worker.last_heard = job_->now;
  role_rendezvous& rendezvous = rendezvous_[worker.role];
  if (const auto* beat = std::get_if<heartbeat>(&what)) {
    rendezvous.on_heartbeat(worker, *beat);
  } else if (const auto* request = std::get_if<ready>(&what)) {
    rendezvous.on_ready(worker, *request);
  } else if (const auto* report = std::get_if<joined>(&what)) {
    rendezvous.on_joined(worker, *report);
  } else if (const auto* published = std::get_if<published_result>(&what)) {
    rendezvous.on_publication(worker, *published);
  } else if (const auto* finished = std::get_if<done>(&what)) {
    rendezvous.on_done(worker, *finished);
  } else if (const auto* emitted = std::get_if<worker_event>(&what)) {
    on_worker_event(worker, *emitted);
  } else if (const auto* notice = std::get_if<leaving>(&what)) {
    worker.slot_withdrawn = false;
    worker.no_replacement |= notice->is_voluntary;
    if (!notice->is_voluntary) job_->preempted_generation = job_->generations;
    job_->request_leave(worker, job_->options.grace_period);
    scheduler_->hosts.request_scheduling();
  } else if (const auto* last = std::get_if<goodbye>(&what)) {
    exits_->on_goodbye(worker, last->failure);
  }
}

GANGWAY_INLINE void driver_machine::on_worker_event(const worker_record& worker, const worker_event& emitted) {
  // `worker::emit` has made this check. Repeat it, because the driver's own code relies on its events' fields.
  if (emitted.problem()) return;
  event made{.name = emitted.name, .fields = emitted.values};
  const auto has = [&](const char* name) {
    return std::ranges::any_of(made.fields, [&](const auto& field) { return field.first == name; });
  };
  if (made.name == "checkpoint_failed" && has("final")) exits_->on_unsaved_result(worker, made.text("cause"));
  const auto add_default = [&](const char* name, event::value value) {
    if (!has(name)) made.fields.emplace_back(name, std::move(value));
  };
  add_default("worker", std::int64_t{worker.id});
  add_default("role", job_->roles[worker.role].config.name);
  if (worker.generation != 0) {
    add_default("generation", static_cast<std::int64_t>(worker.generation));
    add_default("rank", worker.rank);
  }
  job_->effects.push(forward_event{std::move(made)});
}

GANGWAY_INLINE void driver_machine::on_agent_message(host_record& host, const message& what) {
  host.last_heard = job_->now;
  if (const auto* beat = std::get_if<heartbeat>(&what)) {
    for (const worker_activity& each : beat->workers) on_activity(host, each);
  } else if (std::holds_alternative<leaving>(what)) {
    job_->preempted_generation = job_->generations;
    scheduler_->hosts.preempt(host);
  } else if (const auto* found = std::get_if<ports_found>(&what)) {
    host.free_ports = found->ports;
    host.awaits_ports = false;
  } else if (const auto* held = std::get_if<device_holds>(&what); held != nullptr && scheduler_->ledger) {
    device_sharing{*job_, scheduler_->hosts, *scheduler_->ledger}.on_answer(host, *held);
  } else if (const auto* spawned = std::get_if<worker_spawned>(&what)) {
    if (worker_record* worker = worker_of(host, spawned->worker)) registrations_->on_started(*worker, spawned->pid);
  } else if (const auto* died = std::get_if<worker_died>(&what)) {
    if (worker_record* worker = worker_of(host, died->worker)) exits_->on_disconnected(*worker);
  } else if (const auto* exited = std::get_if<worker_exited>(&what)) {
    worker_record* worker = worker_of(host, exited->worker);
    if (worker == nullptr) return;
    if (gang_) gang_->announce();  // However soon a worker exits, its generation is reported first.
    worker->recorded_error = exited->recorded_error;
    worker->error_recorded_at = job_->now - exited->error_age;
    exits_->on_exited(*worker, *exited);
  } else if (const auto* pause = std::get_if<worker_paused>(&what)) {
    if (worker_record* worker = worker_of(host, pause->worker)) pauses_->on_paused(*worker, *pause);
  } else if (const auto* printed = std::get_if<worker_printed>(&what)) {
    if (worker_record* worker = worker_of(host, printed->worker)) {
      worker->output.add(job_->now, printed->is_error, printed->lines);
      if (printed->lines.empty()) return;
      const std::string& role = job_->roles[worker->role].config.name;
      job_->effects.push(
          deliver_output{host.connection,
                         {role, worker->rank, printed->is_error, printed->lines, printed->prefix, printed->is_hidden}});
    } else if (job_->workers.find(printed->worker) == nullptr) {
      job_->effects.send(host.connection, output_ack{printed->lines.size()});
    }
  }
}

GANGWAY_INLINE void driver_machine::on_activity(const host_record& host, const worker_activity& seen) {
  worker_record* worker = worker_of(host, seen.worker);
  if (worker == nullptr) return;
  worker->usage = seen.usage;
  worker->is_output_blocked = seen.is_output_blocked;
}

GANGWAY_INLINE worker_record* driver_machine::worker_of(const host_record& host, worker_id id) {
  worker_record* worker = job_->workers.find(id);
  return worker != nullptr && worker->agent_connection == host.connection ? worker : nullptr;
}

GANGWAY_INLINE void driver_machine::complete_takeover() {
  const auto ending = std::exchange(takeover_, nullptr);
  if (!ending) return;
  ending->complete([this](connection_id connection, const std::optional<message>& what) {
    what ? on_message(connection, *what) : on_closed(connection);
  });
}

GANGWAY_INLINE void driver_machine::check_deadlines() {
  const duration interval = heartbeat_interval(job_->options);
  // A twentieth of the heartbeat timeout at most, so that a frozen worker is detected soon after it expires.
  next_check_ = job_->now + std::min<duration>(interval / 5, std::chrono::milliseconds{50});
  const bool send_heartbeats = pauses_->tick() || job_->now + lag_ >= next_heartbeat_;
  if (send_heartbeats) next_heartbeat_ = job_->now + lag_ + interval;
  scheduler_->tick(send_heartbeats);
  joins_->tick(send_heartbeats);
  if (placements_) placements_->tick(send_heartbeats);
  for (auto& [id, worker] : job_->workers) {
    exits_->check_deadlines(worker, !gang_ && !job_->saves.is_holding());
    if (send_heartbeats) job_->effects.send(worker.connection, heartbeat{});
  }
  if (gang_) silence_->check(*job_, *failures_);
  ending_->check_deadline();
}

GANGWAY_INLINE void driver_machine::reconcile() {
  for (worker_record& worker : job_->workers.take_gone()) {
    exits_->on_gone(worker);
    if (gang_) gang_->on_gone(worker);
  }
  if (keeper_) keeper_->enforce_lease();
  if (keeper_ && !job_->draining && joins_->is_deserted()) ending_->preempt(gang_ != nullptr);
  ending_->stop_if_failed();
  scheduler_->reconcile();
  if (placements_ && placements_->reconcile()) scheduler_->hosts.request_scheduling();
  if (gang_ && !job_->stopping) gang_->reconcile();
  for (role_rendezvous& each : rendezvous_) {
    if (!gang_ && !job_->stopping) each.reconcile();
  }
  ending_->stop_if_over();
}

GANGWAY_INLINE void driver_machine::finish() {
  has_finished_ = true;
  job_->saves.lift();
  scheduler_->dismiss_agents();
  job_result result{.resets = job_->resets};
  exits_->add_to(result);
  if (job_->failure) result.failure = ending_->final_failure().to_error();
  for (const role_rendezvous& each : rendezvous_) each.append_output(result.output);
  job_->emit("job_finished", {{"status", result.failure ? 1 : 0},
                              {"resets", result.resets},
                              {"cause", result.failure ? result.failure->what() : ""}});
  joins_->on_job_finished(result.failure ? std::optional{wire_error::of(*result.failure)} : std::nullopt);
  job_->effects.push(std::move(result));
}

}  // namespace gangway::detail::control
