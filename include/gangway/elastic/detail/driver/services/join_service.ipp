#pragma once

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/exit_status.hpp>

namespace gangway::detail::control {

inline wire_error host_has_left() { return {errc::revoked, std::string{host_preemption_message}}; }

GANGWAY_INLINE join_service::join_service(driver_state& job, scheduler& scheduling, const driver_setup& setup)
    : job_{job},
      scheduler_{scheduling},
      own_host_{lower_case(setup.own_host)},
      own_host_joins_{setup.term.epoch != 0},
      nodes_{job, setup} {
  if (setup.term.time_to_return > duration::zero()) {
    holds_lists_until_ = job.now + setup.term.time_to_return + job.options.heartbeat_timeout;
  }
}

GANGWAY_INLINE void join_service::on_discovery(const host_list& found) {
  const auto is_withdrawn = [&](const host& each) {
    return connections_.contains(lower_case(each.name)) && std::ranges::count(found, each.name, &host::name) == 0;
  };
  if (job_.now < holds_lists_until_ && std::ranges::any_of(listed_, is_withdrawn)) {
    held_list_ = found;
    return;
  }
  listed_ = found;
  held_list_.reset();
  publish_hosts();
}

GANGWAY_INLINE std::optional<wire_error> join_service::admit(connection_id connection, const join_request& request) {
  const std::string name = lower_case(request.name);
  const auto is_same = [&](const host& each) { return lower_case(each.name) == name; };
  const bool is_taken =
      own_host_.empty() ? std::ranges::any_of(listed_, is_same) : name == own_host_ && !own_host_joins_;
  if (connections_.contains(name) || is_taken) {
    return wire_error{errc::mismatch, fmt::format("the job has a host named {} already", request.name)};
  }
  if (auto rejection = nodes_.add(request)) return rejection;
  connections_[name] = connection;
  joined_[connection] = {{request.name, request.slots}, job_.now, request.agents};
  if (own_host_joins_ && job_.now < holds_lists_until_ && std::ranges::none_of(listed_, is_same)) {
    listed_.push_back({request.name, request.slots});
  }
  job_.saves.request();
  scheduler_.hosts.note_instance(request.name, request.instance);
  job_.emit("host_joined", {{"host", request.name}, {"slots", request.slots}});
  publish_hosts();
  return std::nullopt;
}

GANGWAY_INLINE void join_service::on_message(connection_id connection, const message& what) {
  const auto found = joined_.find(connection);
  if (found == joined_.end()) return;
  found->second.last_heard = job_.now;
  if (const auto* report = std::get_if<agent_ended>(&what)) on_agent_lost(report->agent, report->how);
  if (const auto* order = std::get_if<signal_worker>(&what)) return on_signalled(connection, order->signal);
  if (std::holds_alternative<leaving>(what) && !std::exchange(found->second.is_leaving, true)) {
    if (!found->second.is_interrupted) job_.preempted_generation = job_.generations;
    publish_hosts();
  }
}

GANGWAY_INLINE void join_service::on_closed(connection_id connection) {
  const auto gone = joined_.extract(connection);
  if (!gone) return;
  connections_.erase(lower_case(gone.mapped().listing.name));
  ++job_.lost_contacts;
  nodes_.remove(gone.mapped().listing.name);
  job_.emit("host_left", {{"host", gone.mapped().listing.name}});
  on_agent_lost(gone.mapped().agent, "died or became unreachable");
  publish_hosts();
}

GANGWAY_INLINE void join_service::tick(bool send_heartbeats) {
  nodes_.tick();
  if (job_.is_suspended) holds_lists_until_ = job_.now + job_.options.heartbeat_timeout;
  if (held_list_ && job_.now >= holds_lists_until_) on_discovery(*held_list_);
  std::vector<connection_id> to_close;
  for (auto& [connection, each] : joined_) {
    if (job_.is_suspended) each.last_heard = job_.now;  // Its command may be the one that is stopped.
    // Report leaving as a failure. Kubernetes would not replace an evicted pod that exits with success.
    const bool is_released = each.is_leaving && each.agent == 0 && !job_.is_taking_over &&
                             !(is_own(each) && (job_.draining || job_.stopping));
    if (is_released) job_.effects.send(connection, goodbye{host_has_left()});
    if (is_released || job_.now - each.last_heard >= job_.options.heartbeat_timeout) to_close.push_back(connection);
    if (send_heartbeats) job_.effects.send(connection, heartbeat{});
  }
  for (const connection_id connection : to_close) {
    job_.effects.close(connection);
    on_closed(connection);
  }
}

GANGWAY_INLINE void join_service::redirect(effect& next) {
  if (const auto* start = std::get_if<start_agent>(&next)) {
    const auto found = connections_.find(lower_case(start->host));
    if (found == connections_.end()) return;
    joined_.at(found->second).agent = start->agent;
    agents_[start->agent] = found->second;
    next = send_message{found->second, *start};
  } else if (const auto* stop = std::get_if<stop_agent>(&next)) {
    const auto connection = agents_.extract(stop->agent);
    if (!connection || !joined_.contains(connection.mapped())) return;
    joined_.at(connection.mapped()).agent = 0;
    next = send_message{connection.mapped(), *stop};
  }
}

GANGWAY_INLINE void join_service::on_job_finished(const std::optional<wire_error>& failure) {
  for (const auto& [connection, each] : joined_) {
    // In a job that regroups in place, a host's workers start as soon as it has an agent.
    const bool has_worked = each.agent != 0 && !scheduler_.gang_mode;
    std::optional<wire_error> outcome = failure || has_worked ? failure : nodes_.never_used(each.listing.name);
    if (outcome && each.is_leaving) outcome = host_has_left();  // As if it had been released a moment earlier.
    job_.effects.send(connection, goodbye{std::move(outcome)});
  }
}

GANGWAY_INLINE void join_service::add_to(job_record& record) const {
  for (const auto& [name, connection] : connections_) record.contacts.insert(host_key(name));
}

GANGWAY_INLINE void join_service::settle_inherited_agents() {
  for (auto& [connection, each] : joined_) {
    for (const agent_id agent : std::exchange(each.inherited_agents, {})) {
      if (scheduler_.hosts.of(agent) == nullptr) {
        job_.push_once_saved(send_message{connection, stop_agent{agent}});  // A successor may still need it.
        continue;
      }
      each.agent = agent;
      agents_[agent] = connection;
    }
  }
}

GANGWAY_INLINE void join_service::on_signalled(connection_id connection, int signal) {
  if (is_own(joined_.at(connection)) && !does_other_host_stay()) {
    job_.stop(stopped_by(signal), signal);
    return job_.saves.lift();
  }
  if (!scheduler_.gang_mode) {  // The others regroup without it, so there is nothing to wait for.
    job_.effects.close(connection);
    return on_closed(connection);
  }
  joined_.at(connection).is_interrupted = true;
  // The whole gang stops when a host leaves. The other hosts' commands are probably about to get the same signal.
  for (auto& [id, worker] : job_.workers) {
    if (worker.stage != worker_stage::queued) worker.stop_signal = signal;
  }
}

GANGWAY_INLINE void join_service::on_agent_lost(agent_id agent, const std::string& why) {
  if (host_record* host = scheduler_.hosts.of(agent)) scheduler_.on_agent_lost(*host, why);
}

GANGWAY_INLINE bool join_service::is_deserted() const {
  const auto own = connections_.find(own_host_);
  return own != connections_.end() && joined_.at(own->second).is_leaving && !does_other_host_stay();
}

GANGWAY_INLINE bool join_service::is_own(const joined_host& each) const {
  return own_host_joins_ && lower_case(each.listing.name) == own_host_;
}

GANGWAY_INLINE bool join_service::does_other_host_stay() const {
  return std::ranges::any_of(joined_,
                             [&](const auto& entry) { return !entry.second.is_leaving && !is_own(entry.second); });
}

GANGWAY_INLINE bool join_service::is_usable(const host& listed) const {
  const std::string name = lower_case(listed.name);
  const auto found = connections_.find(name);
  if (own_host_.empty()) return found == connections_.end();  // A joined host's own listing takes precedence.
  return (name == own_host_ && !own_host_joins_) ||
         (found != connections_.end() && !joined_.at(found->second).is_leaving);
}

GANGWAY_INLINE void join_service::publish_hosts() {
  host_list usable = listed_;
  std::erase_if(usable, [this](const host& each) { return !is_usable(each); });
  for (const auto& [connection, each] : joined_) {
    if (own_host_.empty() && !each.is_leaving) usable.push_back(each.listing);
  }
  if (nodes_.is_sized_in_hosts() && listed_.empty()) return;  // The driver's own host must come first.
  nodes_.select(usable);
  try {
    scheduler_.hosts.on_discovery(usable);
  } catch (const error& too_many) {
    job_.stop(wire_error::of(too_many));
  }
}

}  // namespace gangway::detail::control
