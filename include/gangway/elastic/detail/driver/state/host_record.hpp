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

struct host_record {
  std::string name;
  std::map<int, worker_id> slots;  ///< Those in use. One held by 0 has been given up.

  agent_id agent = 0;      ///< 0 while it has none.
  connection_id link = 0;  ///< The agent's, once it has said hello.
  agent_hello hello;
  clock::time_point summoned, heard;
  std::vector<std::uint16_t> free_ports;  ///< Those that the agent holds for the next gang.
  bool seeks_ports = false;
  bool has_answered = false;                      ///< Any agent of its ever has.
  std::optional<clock::time_point> missed_since;  ///< When it lost the last agent that did.

  failure_row failures;
  int evictions = 0;  ///< In a row, for losing a member on another host.
  clock::time_point last_eviction;
  clock::time_point newest_proven;  ///< When the youngest worker here that has committed was hired.
  clock::time_point resting_until;  ///< Back-off: no worker is hired here before.
  clock::time_point vacated_until;  ///< The same, after a notice of preemption or a lasting cut.

  int slots_given_up() const {
    return static_cast<int>(std::ranges::count_if(slots, [](const auto& slot) { return slot.second == 0; }));
  }
  bool is_empty() const { return slots_given_up() == std::ssize(slots); }

  std::uint16_t take_port() {
    const std::uint16_t port = free_ports.back();
    free_ports.pop_back();
    return port;
  }
};

}  // namespace gangway::detail::control
