#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

struct worker_status {
  std::string role;
  int rank = 0;  ///< Its rank in its group, or the rank that it is expected to get.
  std::string host;
  int pid = 0;
  std::string state;             ///< Such as "starting", "waiting" or "running".
  std::uint64_t generation = 0;  ///< Its group's generation, or 0 while it is in no group.
  std::uint64_t commits = 0;     ///< As of its last heartbeat.
  duration silence{};            ///< The time since that heartbeat.
};

/// A snapshot of a running job.
struct job_status {
  int resets = 0;
  std::vector<worker_status> workers;  ///< Sorted by role and rank.
  std::vector<event> recent_events;    ///< Oldest first.
};

}  // namespace gangway
