#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE duration heartbeat_interval(const job_options& options) {
  return std::min(options.heartbeat_timeout, options.progress_timeout.value_or(duration::max())) / 4;
}

GANGWAY_INLINE reception::reception(const driver_setup& setup, registry& job, staffing& staff, host_desk& joiners,
                                    std::optional<client_desk>& clients, std::optional<gang>& stand_in)
    : setup_{setup}, job_{job}, staff_{staff}, joiners_{joiners}, clients_{clients}, gang_{stand_in} {}

GANGWAY_INLINE std::optional<reception::peer> reception::peer_on(connection_id link) const {
  const auto known = peers_.find(link);
  return known == peers_.end() ? std::nullopt : std::optional{known->second};
}

GANGWAY_INLINE worker_record* reception::worker_on(connection_id link, const peer& who) {
  worker_record* worker = job_.find(who.worker);
  return worker != nullptr && worker->link == link ? worker : nullptr;
}

GANGWAY_INLINE void reception::greet(connection_id link, const message& what, bool has_ended) {
  peer& who = peers_[link];
  const job_options& options = job_.options;
  session_config terms{heartbeat_interval(options), options.heartbeat_timeout, options.start_timeout,
                       options.call_timeout, setup_.job};
  wire_error refusal{errc::revoked, "the job has ended, or has no more use for this process"};
  if (const auto* hello = std::get_if<worker_hello>(&what)) {
    if (worker_record* worker = admit(link, *hello, refusal)) {
      who.worker = worker->id;
      terms.role = job_.roles[worker->role].sizes.name;
      terms.host = worker->host;
      terms.devices = worker->devices;
      return job_.tell(link, std::move(terms));
    }
  }
  if (const auto* hello = std::get_if<agent_hello>(&what)) {
    if (host_record* host = staff_.hosts.of(hello->agent); host != nullptr && host->link == 0) {
      who.agent = hello->agent;
      terms.host = host->name;
      job_.tell(link, std::move(terms));
      return staff_.greet(*host, link, *hello);
    }
  }
  if (const auto* offer = std::get_if<join_request>(&what); offer != nullptr && !has_ended) {
    const auto refused = joiners_.admit(link, *offer);
    if (!refused) {
      job_.tell(link, std::move(terms));
      return job_.tell(link, setup_.for_joining_hosts);
    }
    refusal = *refused;
  }
  if (std::holds_alternative<client_hello>(what)) {
    if (clients_) {
      clients_->admit(link);
      return job_.tell(link, std::move(terms));
    }
    refusal = {errc::unsupported, "the job has no resources to place: its options ask for none and name no nodes"};
  }
  job_.tell(link, dismissal{std::move(refusal)});
  job_.effects.emplace_back(close_connection{link});
}

GANGWAY_INLINE void reception::note_started(worker_record& worker, int pid) {
  if (worker.pid != 0) return;
  worker.pid = pid;
  job_.has_started_any = true;
  job_.record("worker_started", worker);
  if (gang_) gang_->note_started(worker);
}

GANGWAY_INLINE worker_record* reception::admit(connection_id link, const worker_hello& hello, wire_error& refusal) {
  worker_record* worker = hello.worker != 0 ? job_.find(hello.worker) : enrol_guest(hello, refusal);
  if (worker == nullptr) return nullptr;
  if (worker->at != stage::starting) {
    if (worker->at != stage::departing || worker->work_over) refusal = {errc::invalid_argument, "a worker joins once"};
    return nullptr;
  }
  if (gang_) gang_->disband();
  gang_.reset();
  job_.advance(*worker, stage::preparing);
  worker->link = link;
  worker->heard = job_.now;
  // Under a wrapper script this is not the process that the agent started, and it is the one that matters.
  note_started(*worker, hello.pid);
  worker->pid = hello.pid;
  return worker;
}

GANGWAY_INLINE worker_record* reception::enrol_guest(const worker_hello& hello, wire_error& refusal) {
  const auto is_asked = [&](const role_tally& each) { return hello.role.empty() || each.sizes.name == hello.role; };
  const auto tally = std::ranges::find_if(job_.roles, is_asked);
  if (tally == job_.roles.end()) refusal = {errc::invalid_argument, "the job has no role " + excerpt(hello.role)};
  if (tally == job_.roles.end() || tally->finished || job_.stopping || job_.draining || gang_) return nullptr;
  worker_record& guest = job_.enrol(tally - job_.roles.begin(), hello.host, std::nullopt,
                                    std::max(hello.rank.value_or(tally->total()), 0));
  job_.advance(guest, stage::starting);
  return &guest;
}

}  // namespace gangway::detail::control
