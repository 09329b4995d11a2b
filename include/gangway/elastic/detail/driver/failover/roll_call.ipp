#pragma once

#include <algorithm>
#include <variant>

#include <gangway/elastic/detail/driver/failover/roll_call.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE roll_call::roll_call(const job_record& record, const job_options& options, clock::time_point now,
                                    duration time_to_return)
    : record_{record},
      options_{options},
      started_at_{now},
      time_to_return_{time_to_return},
      agents_{record.agents.as_set()} {
  for (std::size_t role = 0; role < record.roles.size(); ++role) {
    if (record.roles[role].finished) continue;
    const auto in_job = record.roles[role].workers.as_set();
    for (const worker_id member : record.roles[role].members.in_order()) {
      if (!in_job.contains(member)) continue;
      roles_of_members_[member] = role;
      working_roles_.insert(role);
    }
  }
  for (const worker_id rank : record.stopped_gang.in_order()) {
    roles_of_members_[rank] = 0;  // A gang stops as a whole, so the role makes no difference.
    working_roles_.insert(0);
  }
}

GANGWAY_INLINE void roll_call::on_discovery(const host_list& listed) {
  silent_hosts_.emplace();
  for (const host& each : listed) {
    const std::uint32_t key = host_key(each.name);
    if (record_.contacts.contains(key) && !heard_hosts_.contains(key)) silent_hosts_->insert(key);
  }
}

GANGWAY_INLINE void roll_call::on_message(clock::time_point now, connection_id connection, const message& what) {
  if (const auto* request = std::get_if<join_request>(&what)) on_join(now, connection, *request);
  if (const auto* hello = std::get_if<agent_hello>(&what)) on_agent(now, connection, *hello);
  if (const auto* ended = std::get_if<agent_ended>(&what)) awaited_agents_.erase(ended->agent);
  if (const auto* hello = std::get_if<worker_hello>(&what)) on_out_of_generation(hello->worker);
  if (const auto* died = std::get_if<worker_died>(&what)) on_out_of_generation(died->worker);
  if (const auto* exited = std::get_if<worker_exited>(&what)) on_out_of_generation(exited->worker);
}

GANGWAY_INLINE void roll_call::on_closed(connection_id connection) {
  const auto was_named_on_it = [&](const auto& awaited) { return awaited.second == connection; };
  std::erase_if(awaited_agents_, was_named_on_it);
  std::erase_if(awaited_members_, was_named_on_it);
}

GANGWAY_INLINE bool roll_call::is_complete(clock::time_point now) const {
  if (!silent_hosts_) return false;
  const duration timeout = options_.heartbeat_timeout;
  // One timeout for the last driver to miss that host, and one for its workers to miss a driver that then freezes. A
  // gang's agents wait for two.
  const duration time_to_stop = (record_.is_gang ? 3 : 2) * timeout + timeout / 4;
  if (!working_roles_.empty() && (!first_contact_ || now - *first_contact_ < time_to_stop)) return false;
  const duration waited = now - started_at_;
  const bool is_predecessor_overdue =
      waited >= wait_for_predecessor && silent_hosts_->contains(host_key(record_.own_host));
  const bool may_others_return = waited < time_to_return_ && heard_hosts_.size() < record_.contacts.size();
  const bool have_all_answered = !may_others_return && silent_hosts_->size() == (is_predecessor_overdue ? 1U : 0U) &&
                                 awaited_agents_.empty() && awaited_members_.empty();
  return have_all_answered || waited >= timeout;
}

GANGWAY_INLINE void roll_call::on_join(clock::time_point now, connection_id connection, const join_request& request) {
  on_contact(now, host_key(request.name));
  for (const agent_id agent : request.agents) {
    if (agents_.contains(agent)) awaited_agents_[agent] = connection;
  }
}

GANGWAY_INLINE void roll_call::on_agent(clock::time_point now, connection_id connection, const agent_hello& hello) {
  if (agents_.erase(hello.agent) == 0) return;
  on_contact(now, host_key(hello.host));
  awaited_agents_.erase(hello.agent);
  for (const hosted_worker& each : hello.workers) {
    const worker_id id = each.order.worker;
    // A gang's ranks never register. The successor either keeps them all, or stops those that it can reach.
    if (each.has_ended || record_.is_gang) on_out_of_generation(id);
    if (roles_of_members_.contains(id)) awaited_members_[id] = connection;
  }
}

GANGWAY_INLINE void roll_call::on_contact(clock::time_point now, std::uint32_t host) {
  if (!record_.contacts.contains(host)) return;
  first_contact_ = first_contact_.value_or(now);
  heard_hosts_.insert(host);
  if (silent_hosts_) silent_hosts_->erase(host);
}

GANGWAY_INLINE void roll_call::on_out_of_generation(worker_id member) {
  awaited_members_.erase(member);
  if (const auto found = roles_of_members_.extract(member)) working_roles_.erase(found.mapped());
}

}  // namespace gangway::detail::control
