#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// The job's failure after a host was blacklisted. For a program error it blames the program, because a message about
/// blacklisting would send the user looking at the hosts.
inline std::string describe_blacklisting(const host_record& host, bool is_program_error, std::int64_t slots_left) {
  const int count = host.failures.count();
  if (!is_program_error) {
    return fmt::format("host {} was blacklisted after {} in a row, which leaves too few slots", host.name,
                       counted(count, "failure"));
  }
  return fmt::format("the program failed{}{}", count == 1 ? "" : fmt::format(" {} times in a row", count),
                     slots_left == 0 ? "" : fmt::format(" on {}, and the other hosts have too few slots", host.name));
}

GANGWAY_INLINE host_record& host_table::find_or_add(const std::string& name) {
  return records.try_emplace(name, host_record{.name = name}).first->second;
}

GANGWAY_INLINE host_record* host_table::of(agent_id agent) {
  const auto found = agents_.find(agent);
  return found == agents_.end() ? nullptr : found->second;
}

GANGWAY_INLINE void host_table::on_discovery(const host_list& found) {
  if (manager_.update(found, job_.now) != host_update::none) apply_changes();
}

GANGWAY_INLINE void host_table::end_cooldowns() {
  if (const auto due = manager_.next_return(); !due || *due > job_.now) return;
  manager_.update(job_.now);
  apply_changes();
}

GANGWAY_INLINE void host_table::prune() {
  constexpr duration retention = std::chrono::hours{1};
  std::erase_if(records, [&](const auto& entry) {
    const auto& [name, host] = entry;
    return host.agent == 0 && host.slots.empty() &&
           job_.now > std::max(host.last_heard, host.cordoned_until) + retention && !usable_.contains(name) &&
           !manager_.is_blacklisted(name);
  });
}

GANGWAY_INLINE void host_table::record_failure(host_record& host, const failure_report& what) {
  host.failures.add(what, job_.now, job_.options);
  host.backoff_until = job_.now + host.failures.backoff(job_.options);
  if (host.failures.count() < job_.options.host_failure_limit || manager_.is_blacklisted(host.name)) return;
  job_.emit("host_barred", {{"host", host.name}, {"failures", host.failures.count()}});
  job_.warn(
      fmt::format("host {} is blacklisted after {} in a row", host.name, counted(host.failures.count(), "failure")));
  manager_.blacklist(host.name, job_.now);
  const std::int64_t slots = manager_.snapshot().slots();
  // Waiting for other hosts will not fix a program error, or an initial host that was never reachable. For other
  // failures the job waits, unless no host is left and none can return.
  const bool is_user_error =
      what.is_program_error || (job_.generations == 0 && !host.has_connected && !job_.options.cooldown);
  if (is_user_error ? slots < slots_needed() : slots == 0 && !job_.options.cooldown) {
    job_.stop(wire_error{errc::job_failed, describe_blacklisting(host, what.is_program_error, slots)});
  }
  apply_changes();
}

GANGWAY_INLINE void host_table::record_failed_start(const worker_record& worker, const failure_report& what) {
  host_record& host = of(worker);
  bool is_needed = usable_.slots() - usable_.slots_of(host.name) < slots_needed();
  for_workers(host, [&](const worker_record& other) {
    is_needed |= other.has_joined && other.stage < worker_stage::departing;
  });
  const bool was_refused = worker.pid == 0 && worker.ending == fate::failed;
  if (!is_needed && !was_refused) return record_failure(host, what);
  host.failed_starts.add(what, job_.now, job_.options);
  host.backoff_until = job_.now + host.failed_starts.backoff(job_.options);
}

GANGWAY_INLINE void host_table::note_instance(const std::string& name, const std::string& instance) {
  if (instance.empty()) return;
  host_record& host = find_or_add(name);
  host.last_heard = job_.now;
  if (std::exchange(host.instance, instance) == instance) return;
  host.failures = host.failed_starts = {};
  host.evictions = 0;
  host.backoff_until = host.cordoned_until = {};
  if (manager_.forgive(name)) apply_changes();
}

GANGWAY_INLINE void host_table::note_commit(const worker_record& worker) {
  host_record& host = of(worker);
  host.newest_committed = std::max(host.newest_committed, worker.scheduled_at);
}

GANGWAY_INLINE void host_table::note_eviction(const worker_record& evicted) {
  host_record& host = of(evicted);
  const clock::time_point last = std::exchange(host.last_eviction, job_.now);
  // A commit by another old worker does not show that the partition healed: it may have no link that crosses it.
  const bool had_healed = std::max(evicted.last_progress, host.newest_committed) >= last;
  const bool is_repeat = !had_healed || job_.now - last < 3 * job_.options.heartbeat_timeout;
  host.evictions = is_repeat ? host.evictions + 1 : 1;
  if (host.evictions < 2) return;
  const duration longest = job_.options.elastic_timeout / 4;  // The job may be waiting for this host.
  duration length = job_.options.heartbeat_timeout;
  for (int step = 1; step < host.evictions && length < longest; ++step) length *= 4;
  length = std::min(length, longest);
  job_.emit("host_resting", {{"host", host.name}, {"seconds", in_seconds(length)}});
  cordon(host, length);
}

GANGWAY_INLINE bool host_table::begin_scheduling() {
  if (job_.now < next_scheduling_) return false;
  next_scheduling_ = clock::time_point::max();
  is_backing_off = false;
  return true;
}

GANGWAY_INLINE bool host_table::is_eligible(const host_record& host) const {
  return usable_.slots_of(host.name) > 0 && job_.now >= host.cordoned_until;
}

GANGWAY_INLINE bool host_table::can_schedule_now(const host_record& host) {
  const clock::time_point opens = std::max(host.backoff_until, host.cordoned_until);
  if (opens <= job_.now) return true;
  request_scheduling_by(opens);
  is_backing_off |= host.cordoned_until <= job_.now;
  return false;
}

GANGWAY_INLINE void host_table::launch_agent(host_record& host, std::optional<resource_map> configured) {
  host.agent = ++last_agent_;
  host.agent_started_at = host.last_heard = job_.now;
  agents_[host.agent] = &host;
  job_.push_once_saved(start_agent{host.agent, host.name, std::move(configured)});
}

GANGWAY_INLINE host_record& host_table::adopt_agent(const std::string& name, agent_id agent) {
  host_record& host = find_or_add(name);
  host.agent = agent;
  host.agent_started_at = job_.now;
  agents_[agent] = &host;
  return host;
}

GANGWAY_INLINE void host_table::register_agent(host_record& host, connection_id connection, const agent_hello& hello) {
  host.connection = connection;
  host.hello = hello;
  host.has_connected = true;
  host.agent_lost_at.reset();
  job_.networks.add(host.name, hello.routes);
  host.last_heard = job_.now;
  job_.saves.request();
  if (job_.is_taking_over) return;
  std::int64_t devices = 0;
  for (const pool_summary& pool : hello.inventory.pools) devices += std::ssize(pool.ids);
  job_.emit("agent_started", {{"host", host.name}, {"pid", hello.pid}, {"devices", devices}});
}

GANGWAY_INLINE bool host_table::request_ports(host_record& host, int count) {
  if (host.awaits_ports) return false;
  if (std::ssize(host.free_ports) >= count) return true;
  host.awaits_ports = true;
  job_.effects.send(host.connection, find_ports{count, job_.options.ports});
  return false;
}

GANGWAY_INLINE void host_table::dismiss_agent(host_record& host) {
  const connection_id connection = std::exchange(host.connection, 0);
  if (connection != 0) job_.effects.close(connection);
  if (connection != 0) ++job_.lost_contacts;
  job_.push_once_saved(stop_agent{host.agent, connection != 0});
  agents_.erase(std::exchange(host.agent, 0));
  host.hello = {};
  job_.networks.remove(host.name);
  host.held = {};
  host.unanswered_holds = 0;
  host.free_ports.clear();
  host.awaits_ports = false;
}

GANGWAY_INLINE void host_table::cordon(host_record& host, duration length) {
  host.cordoned_until = std::max(host.cordoned_until, job_.now + length);
  for_workers(host, [&](worker_record& worker) {
    worker.slot_withdrawn = false;
    job_.request_leave(worker, job_.options.grace_period);
  });
  request_scheduling();
}

GANGWAY_INLINE std::int64_t host_table::slots_needed() const {
  std::int64_t needed = 0;
  for (const role_counters& counters : job_.roles) {
    if (!counters.finished) needed += workers_needed(counters.config, job_.generations == 0);
  }
  return needed;
}

GANGWAY_INLINE void host_table::apply_changes() {
  usable_ = manager_.snapshot();
  job_.emit("hosts_changed", {{"hosts", std::ssize(usable_.hosts())}, {"slots", usable_.slots()}});
  withdraw_slots();
}

GANGWAY_INLINE void host_table::add_to(job_record& record) const {
  // The record must stay small, and blacklisted pods may have come and gone for months.
  constexpr std::size_t most_hosts = 300;
  record.last_agent = last_agent_;
  for (const auto& [agent, host] : agents_) {
    record.agents.add(agent);
    if (host->connection != 0) record.contacts.insert(host_key(host->name));
  }
  std::vector<const host_record*> troubled;
  for (const auto& [name, host] : records) {
    const bool has_failed = host.failures.count() + host.failed_starts.count() + host.evictions > 0;
    if (has_failed || host.cordoned_until > job_.now || host.retired_slots() > 0) troubled.push_back(&host);
  }
  if (troubled.size() > most_hosts) {
    std::ranges::sort(troubled, std::greater{}, [](const host_record* each) {
      return std::pair{std::max(each->backoff_until, each->cordoned_until), each->name};
    });
    troubled.resize(most_hosts);
  }
  for (const host_record* host : troubled) {
    const auto history = manager_.history_of(host->name);
    recorded_host& added = record.hosts.emplace_back(recorded_host{host->name,
                                                                   host->instance,
                                                                   {},
                                                                   host->failures,
                                                                   host->failed_starts,
                                                                   host->evictions,
                                                                   host->last_eviction,
                                                                   host->backoff_until,
                                                                   host->cordoned_until,
                                                                   history.times_blacklisted,
                                                                   history.blacklisted_until});
    for (const auto& [slot, worker] : host->slots) {
      if (worker == 0) added.retired_slots.push_back(slot);
    }
  }
}

GANGWAY_INLINE void host_table::restore(const job_record& record) {
  last_agent_ = record.last_agent;
  for (const recorded_host& each : record.hosts) {
    host_record& host = find_or_add(each.name);
    host.instance = each.instance;
    host.failures = each.failures;
    host.failed_starts = each.failed_starts;
    host.evictions = each.evictions;
    host.last_eviction = each.last_eviction;
    host.last_heard = job_.now;
    host.backoff_until = each.backoff_until;
    host.cordoned_until = each.cordoned_until;
    for (const int slot : each.retired_slots) host.slots[slot] = 0;
    if (each.times_blacklisted > 0) manager_.set_history(each.name, {each.times_blacklisted, each.blacklisted_until});
  }
}

GANGWAY_INLINE void host_table::withdraw_slots() {
  for (auto& [id, worker] : job_.workers) {
    if (!worker.slot || worker.stage >= worker_stage::released) continue;
    if (*worker.slot >= usable_.slots_of(worker.host)) {
      worker.slot_withdrawn |= !worker.leave_by;
      job_.request_leave(worker, job_.options.elastic_timeout);
    } else if (std::exchange(worker.slot_withdrawn, false)) {
      worker.leave_by.reset();
      job_.roles[worker.role].leavers.erase(id);
    }
    if (!worker.leave_by && of(worker).cordoned_until > job_.now) job_.request_leave(worker, job_.options.grace_period);
  }
  request_scheduling();
}

}  // namespace gangway::detail::control
