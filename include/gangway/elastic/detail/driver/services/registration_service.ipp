#pragma once

#include <algorithm>
#include <utility>
#include <variant>

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE duration heartbeat_interval(const job_options& options) {
  return std::min(options.heartbeat_timeout, options.progress_timeout.value_or(duration::max())) / 4;
}

GANGWAY_INLINE registration_service::registration_service(const driver_setup& setup, driver_state& job,
                                                          scheduler& scheduling, join_service& joins,
                                                          placement_service* placements,
                                                          std::unique_ptr<restart_group>& gang)
    : setup_{setup}, job_{job}, scheduler_{scheduling}, joins_{joins}, placements_{placements}, gang_{gang} {}

GANGWAY_INLINE std::optional<registration_service::peer> registration_service::peer_on(connection_id connection) const {
  const auto known = peers_.find(connection);
  return known == peers_.end() ? std::nullopt : std::optional{known->second};
}

GANGWAY_INLINE worker_record* registration_service::worker_on(connection_id connection, const peer& who) {
  worker_record* worker = job_.workers.find(who.worker);
  return worker != nullptr && worker->connection == connection ? worker : nullptr;
}

GANGWAY_INLINE void registration_service::on_hello(connection_id connection, const message& what, bool has_ended) {
  peer& who = peers_[connection];
  const job_options& options = job_.options;
  session_config session{heartbeat_interval(options), options.heartbeat_timeout, options.start_timeout,
                         options.call_timeout, setup_.job};
  session.grace_period = options.grace_period;
  session.encrypt = options.encrypt;
  session.ports = options.ports;
  session.epoch = setup_.term.epoch;
  wire_error rejection{errc::revoked, "the job has ended, or no longer needs this process"};
  if (const auto* hello = std::get_if<worker_hello>(&what)) {
    if (worker_record* worker = admit(connection, *hello, rejection)) {
      who.worker = session.worker = worker->id;
      session.role = job_.roles[worker->role].config.name;
      session.host = worker->host;
      session.devices = worker->devices;
      return job_.effects.send(connection, std::move(session));
    }
  }
  if (const auto* hello = std::get_if<agent_hello>(&what)) {
    if (host_record* host = scheduler_.hosts.of(hello->agent); host != nullptr && host->connection == 0) {
      who.agent = hello->agent;
      session.host = host->name;
      job_.effects.send(connection, std::move(session));
      return scheduler_.register_agent(*host, connection, *hello);
    }
  }
  if (const auto* request = std::get_if<join_request>(&what); request != nullptr && !has_ended) {
    const auto rejected = joins_.admit(connection, *request);
    if (!rejected) {
      job_.effects.send(connection, std::move(session));
      job_.effects.send(connection, setup_.for_joining_hosts);
      if (!job_.is_taking_over && !request->agents.empty()) joins_.settle_inherited_agents();
      return;
    }
    rejection = *rejected;
  }
  if (const auto* hello = std::get_if<client_hello>(&what)) {
    if (placements_) {
      job_.effects.send(connection, std::move(session));
      return placements_->admit(connection, *hello);
    }
    rejection = {errc::unsupported, "the job has no resources to place: set placement or nodes in its options"};
  }
  auto reject = [this, connection, rejection = std::move(rejection)] {
    job_.effects.send(connection, dismissal{rejection});
    job_.effects.close(connection);
  };
  // A rejection ends an agent or a worker. If this driver has been replaced, its successor may count on that process.
  const auto* of_worker = std::get_if<worker_hello>(&what);
  const bool is_recorded =
      std::holds_alternative<agent_hello>(what) || (of_worker != nullptr && of_worker->worker != 0);
  is_recorded ? job_.saves.after_saving(std::move(reject)) : reject();
}

GANGWAY_INLINE void registration_service::on_started(worker_record& worker, int pid) {
  if (worker.pid != 0) return;
  worker.pid = pid;
  job_.has_started_any = true;
  job_.emit("worker_started", worker);
  if (gang_) gang_->on_started(worker);
}

GANGWAY_INLINE worker_record* registration_service::admit(connection_id connection, const worker_hello& hello,
                                                          wire_error& rejection) {
  worker_record* worker = hello.worker != 0 ? job_.workers.find(hello.worker) : add_external_worker(hello, rejection);
  if (worker == nullptr) return nullptr;
  const bool was_released = std::exchange(worker->is_inherited, false) && worker->stage == worker_stage::released;
  if (worker->stage != worker_stage::starting && !was_released) {
    if (worker->stage != worker_stage::departing || worker->work_finished) {
      rejection = {errc::invalid_argument, "this worker has already joined the job, and cannot join twice"};
    }
    return nullptr;
  }
  if (gang_) gang_->disband();
  gang_.reset();
  if (!was_released) job_.workers.set_stage(*worker, worker_stage::preparing);
  worker->connection = connection;
  worker->last_heard = job_.now;
  // Under a wrapper script the worker's pid differs from the one that the agent reported. Use the worker's.
  on_started(*worker, hello.pid);
  worker->pid = hello.pid;
  return worker;
}

GANGWAY_INLINE worker_record* registration_service::add_external_worker(const worker_hello& hello,
                                                                        wire_error& rejection) {
  const auto is_asked = [&](const role_counters& each) { return hello.role.empty() || each.config.name == hello.role; };
  const auto counters = std::ranges::find_if(job_.roles, is_asked);
  if (counters == job_.roles.end()) rejection = {errc::invalid_argument, "the job has no role " + excerpt(hello.role)};
  if (counters == job_.roles.end() || counters->finished || job_.stopping || job_.draining || gang_) return nullptr;
  worker_record& worker = job_.workers.add(counters - job_.roles.begin(), hello.host, std::nullopt,
                                           std::max(hello.rank.value_or(counters->total()), 0), job_.now);
  job_.workers.set_stage(worker, worker_stage::starting);
  return &worker;
}

}  // namespace gangway::detail::control
