#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Everything that the driver knows about one host.
struct host_record {
  std::string name;
  std::map<int, worker_id> slots;  ///< The slots in use. ID 0 marks a retired slot, whose worker is not replaced.

  agent_id agent = 0;            ///< 0 while the host has no agent.
  connection_id connection = 0;  ///< The agent's, once it has registered.
  agent_hello hello;
  clock::time_point agent_started_at, last_heard;
  std::vector<std::uint16_t> free_ports;  ///< Ports that the agent has reserved for the next gang.
  bool awaits_ports = false;
  device_holds held;  ///< What the agent was last told to hold.
  int unanswered_holds = 0;
  bool delays_scheduling = false;  ///< A scheduling pass has ended to wait for those answers.
  bool is_divided = false;         ///< It is, or was, one of several names of its machine.
  std::string instance;            ///< Of the latest join. See `rendezvous_entry`.
  bool has_connected = false;      ///< An agent on this host has registered at some time.
  std::optional<clock::time_point>
      agent_lost_at;  ///< Set from the loss of a registered agent until the next registers.

  consecutive_failures failures;
  consecutive_failures failed_starts;  ///< Since a worker here last joined a group. They only set the backoff.
  int evictions = 0;                   ///< Consecutive evictions of its workers for losing contact with another host.
  clock::time_point last_eviction;
  clock::time_point newest_committed;  ///< The latest `scheduled_at` among its workers that have committed.
  clock::time_point backoff_until;     ///< After a failure, no worker is scheduled here before this time.
  clock::time_point cordoned_until;    ///< The same, after a preemption notice or a persistent network partition.

  int retired_slots() const {
    return static_cast<int>(std::ranges::count_if(slots, [](const auto& slot) { return slot.second == 0; }));
  }
  bool is_empty() const { return retired_slots() == std::ssize(slots); }

  std::uint16_t take_port() {
    const std::uint16_t port = free_ports.back();
    free_ports.pop_back();
    return port;
  }
};

}  // namespace gangway::detail::control
