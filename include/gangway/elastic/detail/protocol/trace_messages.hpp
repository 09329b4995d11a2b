#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>

#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

// The parts of the protocol that only a job with a trace uses.
namespace gangway::detail::control {

/// One moment, as the driver sends its welcome.
struct trace_config {
  std::chrono::system_clock::time_point wall_time;
  duration elapsed{};  ///< Since the trace began.
  auto fields() { return std::tie(wall_time, elapsed); }

  /// How old the trace is when a worker gets these terms, `round_trip` after it asked. Its wall clock is believed only
  /// as far as it can be right: the welcome was sent within that time.
  duration elapsed_at(std::chrono::system_clock::time_point own_wall_time, duration round_trip) const {
    return elapsed + std::clamp<duration>(own_wall_time - wall_time, {}, round_trip);
  }
};

/// The driver answers with `output_taken` once it is in the file. Only a worker's last does not wait for that.
struct trace_report {
  std::string worker;  ///< What to call it.
  trace_extract extract;
  auto fields() { return std::tie(worker, extract.taken, extract.finished, extract.unfinished, extract.omitted); }
};

inline auto fields_of(spans& value) { return std::tie(value.stages, value.calls); }
inline auto fields_of(stage_span& value) { return std::tie(value.name, value.begin, value.end); }
inline auto fields_of(call_span& value) {
  call_signature& call = value.call;
  return std::tie(value.generation, value.context, value.tag, call.kind, call.element, call.reduction,
                  call.element_size, call.root, call.count, value.begin, value.end, value.lane, value.failed);
}

}  // namespace gangway::detail::control
