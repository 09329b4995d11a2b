#pragma once

#include <algorithm>
#include <csignal>
#include <string>
#include <variant>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/driver/failover/takeover.hpp>

namespace gangway::detail::control {

template <class Message>
const Message* message_as(const std::optional<message>& what) {
  return what ? std::get_if<Message>(&*what) : nullptr;
}

GANGWAY_INLINE takeover::takeover(const driver_parts& parts, const saved_record& inherited)
    : parts_{parts},
      job_{parts.job},
      record_{read_record(inherited.state, job_.now)},
      roll_{record_, job_.options, job_.now, parts.setup.term.time_to_return} {
  if (record_.roles.size() != job_.roles.size()) {
    fail(errc::mismatch,
         "cannot take over a job of {} roles with options that name {}: run the same command on every host",
         record_.roles.size(), job_.roles.size());
  }
  job_.is_taking_over = true;
  if (!record_.is_gang && parts_.gang) std::exchange(parts_.gang, nullptr)->disband();
  restore_counts(inherited);
  parts_.scheduling.hosts.restore(record_);
  if (!record_.has_ended) return;
  // The recorded failure already names its root cause.
  parts_.failures = {};
  job_.preempted_generation.reset();
  job_.lacked_workers = record_.lacked_workers;
  job_.stop(record_.failure);
}

GANGWAY_INLINE void takeover::restore_counts(const saved_record& inherited) {
  job_.generations = record_.generations;
  job_.resets = record_.resets;
  job_.lost_workers = record_.lost_workers;
  job_.preempted_generation = record_.preempted_generation;
  job_.has_started_any = record_.has_started_any;
  job_.workers.skip_ids_to(record_.last_worker);
  parts_.failures = record_.failures;
  parts_.exits.restore(record_.ended_workers);
  std::vector<std::string> outputs(job_.roles.size());
  if (std::ranges::any_of(record_.roles, &recorded_role::finished))
    outputs = deserialize<decltype(outputs)>(inherited.output);
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    const recorded_role& recorded = record_.roles[role];
    role_counters& counters = job_.roles[role];
    counters.roster = recorded.members.in_order();
    counters.has_run = recorded.has_run;
    counters.finished = recorded.finished;
    counters.finished_without_group = recorded.finished_without_group;
    counters.not_replaced = recorded.not_replaced;
    counters.late_failure = recorded.late_failure;
    in_job_.merge(recorded.workers.as_set());
    if (!record_.is_gang) parts_.rendezvous[role].restore(recorded, std::move(outputs.at(role)));
  }
}

GANGWAY_INLINE bool takeover::keep(connection_id connection, const std::optional<message>& what) {
  what ? roll_.on_message(job_.now, connection, *what) : roll_.on_closed(connection);
  if (message_as<join_request>(what) != nullptr) joined_.insert(connection);
  if (joined_.contains(connection)) return false;
  kept_.emplace_back(connection, what);
  // Workers that the last driver had suspended could not answer.
  const auto* hello = message_as<agent_hello>(what);
  if (hello != nullptr && record_.is_suspended) {
    for (const hosted_worker& each : hello->workers)
      job_.effects.send(connection, signal_worker{each.order.worker, SIGCONT});
  }
  return true;
}

GANGWAY_INLINE void takeover::complete(const receiver& pass_on) {
  const bool has_failed = !job_.stopping && !roll_.is_complete(job_.now) && roll_.has_failed(job_.now);
  if (has_failed) {
    job_.stop(wire_error{
        errc::job_failed,
        fmt::format(
            "cannot take over the job: none of its hosts has answered for {:g} s, and they may still be at work",
            in_seconds(job_.options.elastic_timeout))});
  }
  for (const auto& [connection, what] : kept_) {
    if (const auto* hello = message_as<agent_hello>(what)) adopt_agent(connection, *hello, pass_on);
  }
  if (parts_.placements != nullptr) parts_.placements->restore(record_);
  for (const auto& [id, order] : orders_) parts_.scheduling.restore_allocation(*job_.workers.find(id), order);
  for (auto& [id, worker] : job_.workers) {
    if (!in_job_.contains(id) || job_.stopping) job_.dismiss(worker, "was dismissed by the last driver");
  }
  for (const auto& [connection, what] : kept_) {
    if (message_as<worker_hello>(what) != nullptr) pass_on(connection, what);
  }
  for (std::size_t role = 0; role < job_.roles.size() && !job_.stopping; ++role) adopt_members(role);
  // However these end, that is no failure of the program or of their hosts.
  for (const worker_id id : abandoned_) job_.dismiss(*job_.workers.find(id), "was killed while it had no driver");
  if (parts_.gang) parts_.gang->restore(record_);
  job_.is_taking_over = false;
  parts_.joins.settle_inherited_agents();
  for (const auto& [connection, what] : kept_) {
    if (message_as<agent_hello>(what) == nullptr && message_as<worker_hello>(what) == nullptr)
      pass_on(connection, what);
  }
  parts_.scheduling.hosts.withdraw_slots();
  if (record_.is_draining) parts_.ending.preempt(parts_.gang != nullptr);
}

GANGWAY_INLINE void takeover::adopt_agent(connection_id connection, const agent_hello& hello, const receiver& pass_on) {
  const bool is_adopted = !record_.has_ended && agents_.erase(hello.agent) > 0;
  host_record* host = is_adopted ? &parts_.scheduling.hosts.adopt_agent(hello.host, hello.agent) : nullptr;
  pass_on(connection, hello);
  if (host == nullptr || host->connection != connection) return;
  for (const hosted_worker& each : hello.workers) adopt_worker(*host, each);
}

GANGWAY_INLINE void takeover::adopt_worker(host_record& host, const hosted_worker& hosted) {
  const start_worker& order = hosted.order;
  const auto counters =
      std::ranges::find(job_.roles, order.role, [](const role_counters& each) { return each.config.name; });
  const bool is_accounted_for = hosted.has_ended && !in_job_.contains(order.worker);
  if (is_accounted_for || counters == job_.roles.end() || host.slots.contains(order.slot)) return;
  worker_record& worker = job_.workers.adopt(order.worker, counters - job_.roles.begin(), host.name, order.slot,
                                             counters->total(), job_.now);
  host.slots[order.slot] = worker.id;
  worker.pid = hosted.pid;
  worker.agent_connection = host.connection;
  worker.is_inherited = true;
  worker.work_finished = counters->finished;
  job_.workers.set_stage(worker, counters->finished ? worker_stage::released : worker_stage::starting);
  if (hosted.is_abandoned) abandoned_.push_back(worker.id);
  if (hosted.has_ended) ended_.insert(worker.id);
  orders_.emplace(worker.id, order);
}

GANGWAY_INLINE void takeover::adopt_members(std::size_t role) {
  const role_counters& counters = job_.roles[role];
  const std::vector<worker_id> members = record_.roles[role].members.in_order();
  for (int rank = 0; rank < std::ssize(members); ++rank) {
    if (!in_job_.contains(members[rank])) continue;
    worker_record* member = job_.workers.find(members[rank]);
    if (member == nullptr) count_as_lost(members[rank], role, rank);
    // A gang that has turned out to use the library has had no generation, so its workers may still register.
    if (member == nullptr || member->connection != 0 || (record_.is_gang && !parts_.gang)) continue;
    member->rank = rank;
    if (counters.finished) continue;
    member->generation = job_.generations;
    if (parts_.gang) continue;
    member->has_joined = true;
    job_.workers.set_stage(*member, worker_stage::running);
    // If it has ended, its agent's report of that follows.
    if (!ended_.contains(member->id)) job_.drop(*member, "did not register with the new driver in time", "frozen");
  }
}

GANGWAY_INLINE void takeover::count_as_lost(worker_id id, std::size_t role, int rank) {
  role_counters& counters = job_.roles[role];
  if (counters.finished && !record_.roles[role].has_later_work) return;
  const auto own = std::ranges::find(record_.own_pids, id, [](const auto& each) { return each.first; });
  const bool is_known = own != record_.own_pids.end();
  const host_record& host = parts_.scheduling.hosts.find_or_add(is_known ? record_.own_host : "an unknown host");
  worker_record& lost = job_.workers.adopt(id, role, host.name, std::nullopt, rank, job_.now);
  lost.pid = is_known ? own->second : 0;
  lost.generation = counters.finished ? 0 : job_.generations;
  lost.has_joined = true;
  lost.work_finished = counters.finished;
  job_.workers.set_stage(lost, worker_stage::running);
  counters.not_replaced += job_.options.replace_lost ? 0 : 1;
  job_.drop(lost, is_known ? "was lost with the driver" : "was lost while the driver changed", "agent_lost");
}

}  // namespace gangway::detail::control
