#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

struct worker_status {
  std::string role;
  int rank = 0;  ///< In its group, or the one that it expects.
  std::string host;
  int pid = 0;
  std::string state;             ///< Such as "starting", "waiting" or "running".
  std::uint64_t generation = 0;  ///< Of its group; 0 while it is in none.
  std::uint64_t commits = 0;     ///< As of its last heartbeat.
  duration silence{};            ///< Since that heartbeat.
};

/// A running job at one moment.
struct job_status {
  int resets = 0;
  std::vector<worker_status> workers;  ///< By role and rank.
  std::vector<event> recent_events;    ///< Oldest first.
};

}  // namespace gangway
