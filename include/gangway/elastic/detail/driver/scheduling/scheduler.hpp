#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// Keeps the hosts' slots filled. It schedules workers and their replacements, starts them through the agents, watches
/// the agents' heartbeats, and frees the slots of workers that are gone.
class scheduler {
 public:
  scheduler(driver_state& job, std::uint64_t seed);

  host_table hosts;

  /// Set in a job with resources, where it decides the workers' hosts. Otherwise workers take the first free slots.
  std::optional<allocations> ledger;

  /// In gang mode, workers stay queued until `start` is called for them.
  bool gang_mode = false;

  void register_agent(host_record& host, connection_id connection, const agent_hello& hello);

  /// Tells a queued worker's agent to start it. Does nothing until that agent has registered.
  void start(worker_record& worker, std::optional<rank_env> environment = std::nullopt);

  /// Gives a worker that an earlier driver has started the resources that its `order` names.
  void restore_allocation(worker_record& worker, const start_worker& order);

  /// Drops the host's workers. `why` is a predicate for "the agent".
  void on_agent_lost(host_record& host, const std::string& why);

  /// Frees the slot of a worker that is gone. With `no_replacement` the slot is retired instead.
  void free_slot(const worker_record& worker, bool no_replacement);

  /// Ends blacklist cooldowns and enforces the agents' timeouts.
  void tick(bool send_heartbeats);

  /// Runs a scheduling pass if one is due, and stops the agents of hosts that are no longer used.
  void reconcile();

  void dismiss_agents();

 private:
  bool is_grouped(std::size_t role) const { return ledger && ledger->allocator_of(role).is_grouped(); }

  void dismiss_agent(host_record& host);

  void add_to_ledger(host_record& host);

  device_assignment devices_for(const worker_record& worker, bool is_in_gang);

  driver_state& job_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/scheduler.ipp>
#endif
