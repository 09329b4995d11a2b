#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

/// What a worker's processes use together. Its agent measures this every second.
struct worker_usage {
  duration cpu_time{};             ///< Since the worker started.
  double cpus = 0;                 ///< How many CPUs it kept busy since the measurement before.
  std::uint64_t memory_bytes = 0;  ///< Resident. A page that several of the processes share counts for each.
};

struct worker_status {
  std::string role;
  int rank = 0;  ///< Its rank in its group, or the rank that it is expected to get.
  std::string host;
  int pid = 0;
  std::string state;             ///< Such as "starting", "waiting" or "running".
  std::uint64_t generation = 0;  ///< Its group's generation, or 0 while it is in no group.
  std::uint64_t commits = 0;     ///< As of its last heartbeat.
  duration silence{};            ///< The time since that heartbeat.
  std::uint32_t id = 0;          ///< From 1. It stays the same when ranks change, and is never reused.
  std::string last_output;       ///< The last line that it printed, on either stream, as a terminal would show it.
  std::optional<duration> output_age;  ///< The time since it printed. Empty if it never has.
  std::optional<worker_usage> usage;   ///< Empty for a thread, for an external worker, and until it is first measured.
};

/// A snapshot of a running job.
struct job_status {
  int resets = 0;
  std::vector<worker_status> workers;  ///< Sorted by role and rank.
  std::vector<event> recent_events;    ///< Oldest first.
  std::int64_t lost_workers = 0;       ///< The workers that have failed or were lost so far.
};

}  // namespace gangway
