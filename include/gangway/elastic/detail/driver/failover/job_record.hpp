#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// A list of IDs, stored as runs of consecutive ones.
struct id_list {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> runs;  ///< The first ID of each, and how many it has.

  void add(std::uint32_t id);
  std::vector<std::uint32_t> in_order() const;
  std::set<std::uint32_t> as_set() const;
  auto fields() { return std::tie(runs); }
};

struct recorded_role {
  id_list workers;  ///< Those that were started, and are in the job or exiting after their work.
  id_list members;  ///< By rank: the last roster that may have formed. 0 for a member that has said goodbye since.
  std::uint64_t generation = 0;
  std::uint64_t run = 0;
  std::uint64_t group = 0;  ///< Its placement group.
  bool has_commits = false;
  bool has_run = false;
  bool finished = false;
  bool has_later_work = false;  ///< Its members run code after `worker::elastic`, which cannot run again.
  int finished_without_group = 0;
  int not_replaced = 0;
  std::optional<wire_error> late_failure;

  auto fields() {
    return std::tie(workers, members, generation, run, group, has_commits, has_run, finished, has_later_work,
                    finished_without_group, not_replaced, late_failure);
  }
};

/// A host that has something held against it.
struct recorded_host {
  std::string name, instance;
  std::vector<int> retired_slots;
  consecutive_failures failures, failed_starts;
  int evictions = 0;
  clock::time_point last_eviction, backoff_until, cordoned_until;
  int times_blacklisted = 0;
  std::optional<clock::time_point> blacklisted_until;

  auto fields() {
    return std::tie(name, instance, retired_slots, failures, failed_starts, evictions, last_eviction, backoff_until,
                    cordoned_until, times_blacklisted, blacklisted_until);
  }
};

struct recorded_group {
  std::uint64_t id = 0;
  std::optional<create_group_request> request;  ///< A client's. That of a role follows from the options.
  placement_status status;
  auto fields() { return std::tie(id, request, status); }
};

/// What a successor cannot learn from the agents and workers that register with it. Its times are on the clock of the
/// driver that has saved it.
struct job_record {
  std::uint64_t generations = 0;  ///< No higher one has formed.
  int resets = 0;
  std::int64_t lost_workers = 0;
  std::int64_t ended_workers = 0;
  std::optional<std::uint64_t> preempted_generation;
  worker_id last_worker = 0;
  agent_id last_agent = 0;
  std::uint64_t last_group = 0;
  bool has_started_any = false;
  bool is_gang = false;
  id_list stopped_gang;  ///< The ranks of a gang that was told to stop, until one has exited or their time has run out.
  bool is_draining = false;
  bool is_suspended = false;
  failure_tracker failures;
  std::vector<recorded_role> roles;
  std::vector<recorded_host> hosts;
  std::vector<recorded_group> groups;

  id_list agents;
  std::set<std::uint32_t> contacts;  ///< The `host_key` of each host that is connected to the driver.
  std::string own_host;
  /// The pids of that host's workers. They are likely to be lost with the driver, and the events should name them.
  std::vector<std::pair<worker_id, int>> own_pids;

  bool has_ended = false;
  std::optional<wire_error> failure;
  bool lacked_workers = false;

  auto fields() {
    return std::tie(generations, resets, lost_workers, ended_workers, preempted_generation, last_worker, last_agent,
                    last_group, has_started_any, is_gang, stopped_gang, is_draining, is_suspended, failures, roles,
                    hosts, groups, agents, contacts, own_host, own_pids, has_ended, failure, lacked_workers);
  }
};

/// Stands for a host's name, so that the record stays small in a job of thousands of hosts.
std::uint32_t host_key(std::string_view name);

/// The record with no time of saving, so that two can be compared.
std::string encode_record(const job_record& record);

/// The state of a `saved_record`.
std::string stamp_record(const std::string& encoded, clock::time_point now);

/// Reads that state, and moves its times to this driver's clock, as if it had been saved `now`.
job_record read_record(std::string_view stamped, clock::time_point now);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/failover/job_record.ipp>
#endif
