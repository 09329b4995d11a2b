#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/host_record.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The records of all hosts: which are usable, their agents, and their backoff, cordon and blacklist state.
class host_table {
 public:
  host_table(driver_state& job, std::uint64_t seed) : job_{job}, manager_{job.options.cooldown, seed} {}

  /// By name. A record outlives the host's listing, so that a host cannot clear its failures by leaving and returning.
  std::map<std::string, host_record> records;

  /// The last scheduling pass left a worker unscheduled because a host is in backoff.
  bool is_backing_off = false;

  host_record& find_or_add(const std::string& name);
  host_record& of(const worker_record& worker) { return records.at(worker.host); }
  host_record* of(agent_id agent);

  template <class Action>
  void for_workers(const host_record& host, Action action) {
    for (const auto& [slot, id] : host.slots) {
      if (worker_record* worker = job_.workers.find(id)) action(*worker);
    }
  }

  // Which hosts are usable.

  /// The discovered hosts that are not blacklisted, oldest first.
  const host_snapshot& usable() const { return usable_; }

  void on_discovery(const host_list& found);

  void end_cooldowns();

  /// Erases hosts that have been gone for an hour. Pods get a new name each time, so the table would grow without
  /// bound.
  void prune();

  /// Counts a failure against a host. The host backs off, or is blacklisted at the failure limit.
  void record_failure(host_record& host, const failure_report& what);

  /// The same for a worker that could not join a running job. The host only backs off if the job needs it, or if the
  /// program could not even be executed, as while it is being rebuilt.
  void record_failed_start(const worker_record& worker, const failure_report& what);

  /// Called when a host joins. A new instance under an old name starts with no failures, and is not blacklisted.
  void note_instance(const std::string& name, const std::string& instance);

  void preempt(host_record& host) { cordon(host, job_.options.grace_period); }

  void note_commit(const worker_record& worker);

  /// One eviction may be a problem of that worker. A second suggests that the host is partitioned, and then each of its
  /// workers and replacements would stall the group in turn. So the host is cordoned, with exponential backoff.
  void note_eviction(const worker_record& evicted);

  // When to run the scheduler.

  clock::time_point next_scheduling() const { return next_scheduling_; }
  void request_scheduling() { next_scheduling_ = job_.now; }
  void request_scheduling_by(clock::time_point when) { next_scheduling_ = std::min(next_scheduling_, when); }

  /// Starts a scheduling pass. Returns false if none is due.
  bool begin_scheduling();

  /// Whether the host has usable slots and is not cordoned.
  bool is_eligible(const host_record& host) const;

  /// Whether the host's backoff and cordon are over. If not, requests a scheduling pass for when they are.
  bool can_schedule_now(const host_record& host);

  // Agents.

  /// If `configured` is set, the agent probes its host and applies these resource overrides.
  void launch_agent(host_record& host, std::optional<resource_map> configured);

  void register_agent(host_record& host, connection_id connection, const agent_hello& hello);

  /// Returns true if the host has `count` reserved ports. Otherwise asks its agent for them.
  bool request_ports(host_record& host, int count);

  void dismiss_agent(host_record& host);

  // From one driver to the next.

  void add_to(job_record& record) const;
  void restore(const job_record& record);

  /// As `launch_agent`, for one that is running already.
  host_record& adopt_agent(const std::string& name, agent_id agent);

  /// Asks the workers whose slots are gone or cordoned to leave, and lets those stay whose slots are back.
  void withdraw_slots();

 private:
  /// Asks the host's workers to leave, and schedules none there for `length`.
  void cordon(host_record& host, duration length);

  std::int64_t slots_needed() const;

  /// Takes the new list of usable hosts.
  void apply_changes();

  driver_state& job_;
  host_manager manager_;
  host_snapshot usable_;
  std::map<agent_id, host_record*> agents_;
  agent_id last_agent_ = 0;
  clock::time_point next_scheduling_ = clock::time_point::max();
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/host_table.ipp>
#endif
