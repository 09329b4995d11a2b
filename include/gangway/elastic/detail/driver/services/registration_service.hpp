#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>

#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>

namespace gangway::detail::control {

struct driver_setup {
  std::string job;
  std::uint64_t seed = 0;
  bool any_program = false;  ///< The workers may not use the library.
  std::string own_host;      ///< Set if the hosts come through a rendezvous.
  join_reply for_joining_hosts;
  std::string loopback = "127.0.0.1";
};

inline duration heartbeat_interval(const job_options& options) {
  return std::min(options.heartbeat_timeout, options.progress_timeout.value_or(duration::max())) / 4;
}

/// Answers the first message on each link with a welcome or a refusal, and knows from then on who is at its other end.
class reception {
 public:
  /// One of the two, or neither for a client, a joining host or whoever was turned away.
  struct peer {
    worker_id worker = 0;
    agent_id agent = 0;
  };

  reception(const driver_setup& setup, registry& job, staffing& staff, host_desk& joiners,
            std::optional<client_desk>& clients, std::optional<gang>& stand_in)
      : setup_{setup}, job_{job}, staff_{staff}, joiners_{joiners}, clients_{clients}, gang_{stand_in} {}

  /// Nothing for a link that has yet to be greeted.
  std::optional<peer> peer_on(connection_id link) const {
    const auto known = peers_.find(link);
    return known == peers_.end() ? std::nullopt : std::optional{known->second};
  }
  void forget(connection_id link) { peers_.erase(link); }

  worker_record* worker_on(connection_id link, const peer& who) {
    worker_record* worker = job_.find(who.worker);
    return worker != nullptr && worker->link == link ? worker : nullptr;
  }

  void greet(connection_id link, const message& what, bool has_ended) {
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

  /// Its agent's word or its own, whichever comes first.
  void note_started(worker_record& worker, int pid) {
    if (worker.pid != 0) return;
    worker.pid = pid;
    job_.has_started_any = true;
    job_.record("worker_started", worker);
    if (gang_) gang_->note_started(worker);
  }

 private:
  worker_record* admit(connection_id link, const worker_hello& hello, wire_error& refusal) {
    worker_record* worker = hello.worker != 0 ? job_.find(hello.worker) : enrol_guest(hello, refusal);
    if (worker == nullptr) return nullptr;
    if (worker->at != stage::starting) {
      if (worker->at != stage::departing || worker->work_over)
        refusal = {errc::invalid_argument, "a worker joins once"};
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

  worker_record* enrol_guest(const worker_hello& hello, wire_error& refusal) {
    const auto is_asked = [&](const role_tally& each) { return hello.role.empty() || each.sizes.name == hello.role; };
    const auto tally = std::ranges::find_if(job_.roles, is_asked);
    if (tally == job_.roles.end()) refusal = {errc::invalid_argument, "the job has no role " + excerpt(hello.role)};
    if (tally == job_.roles.end() || tally->finished || job_.stopping || job_.draining || gang_) return nullptr;
    worker_record& guest = job_.enrol(tally - job_.roles.begin(), hello.host, std::nullopt,
                                      std::max(hello.rank.value_or(tally->total()), 0));
    job_.advance(guest, stage::starting);
    return &guest;
  }

  const driver_setup& setup_;
  registry& job_;
  staffing& staff_;
  host_desk& joiners_;
  std::optional<client_desk>& clients_;
  std::optional<gang>& gang_;
  std::unordered_map<connection_id, peer> peers_;
};

}  // namespace gangway::detail::control
