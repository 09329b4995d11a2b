// The control messages, and parts of messages, that only a traced job uses.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>

#include <gangway/core/deadline.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

/// The driver's clocks when it sent `session_config`, so that a worker can align its trace with the driver's.
struct trace_config {
  std::chrono::system_clock::time_point wall_time;
  duration elapsed{};  ///< Since the trace began.
  auto fields() { return std::tie(wall_time, elapsed); }

  /// The trace's age when a worker receives this, `round_trip` after its hello. The message was sent within that round
  /// trip, which bounds the effect of clock skew between the hosts.
  duration elapsed_at(std::chrono::system_clock::time_point own_wall_time, duration round_trip) const {
    return elapsed + std::clamp<duration>(own_wall_time - wall_time, {}, round_trip);
  }
};

/// A worker's latest spans. The driver acknowledges a report once it is written to the file. A worker waits for that
/// before it sends the next, unless the next is its last.
struct trace_report {
  std::string worker;  ///< The worker's label in the trace.
  trace_extract extract;
  auto fields() { return std::tie(worker, extract.taken, extract.finished, extract.unfinished, extract.omitted); }
};

}  // namespace gangway::detail::control
