#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <variant>

#include <fmt/format.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/protocol/worker_event.hpp>

namespace gangway::detail::control {

/// Readers of the event stream trust these to come from the driver, with the documented fields.
inline constexpr auto driver_event_names = std::to_array<std::string_view>(
    {"agent_lost",       "agent_started",      "discovery_failed", "driver_stalled",      "events_dropped",
     "driver_started",   "generation_forming", "generation_ready", "generation_revoked",  "host_barred",
     "host_joined",      "host_left",          "host_resting",     "hosts_changed",       "job_finished",
     "job_warning",      "placement_pending",  "probe_warning",    "waiting_for_workers", "worker_exited",
     "worker_left",      "worker_lost",        "worker_started",   "job_suspended",       "job_resumed",
     "debugger_stopped", "debugger_continued", "driver_changed",   "shards_handed_over"});

inline std::size_t payload_bytes(const event::value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return text->size();
  if (const auto* numbers = std::get_if<std::vector<std::int64_t>>(&value))
    return numbers->size() * sizeof(std::int64_t);
  return sizeof(std::int64_t);
}

GANGWAY_INLINE std::optional<std::string> worker_event::problem() const {
  if (name.empty()) return "cannot emit an event with an empty name";
  if (std::ranges::find(driver_event_names, name) != driver_event_names.end()) {
    return fmt::format("cannot emit the event {}: the driver uses that name; choose another", excerpt(name));
  }
  std::size_t bytes = name.size();
  for (const auto& [key, value] : values) bytes += key.size() + payload_bytes(value);
  if (bytes > max_bytes) {
    return fmt::format("cannot emit the event {}: it takes {} bytes, and the limit is {}", excerpt(name), bytes,
                       max_bytes);
  }
  // Each field becomes a key of one JSON object.
  std::set<std::string_view> keys;
  for (const auto& [key, value] : values) {
    if (key == "time" || key == "event") {
      return fmt::format("cannot emit the event {}: the field name {} is reserved; choose another", excerpt(name),
                         excerpt(key));
    }
    if (!keys.insert(key).second) {
      return fmt::format("cannot emit the event {}: it has two fields named {}", excerpt(name), excerpt(key));
    }
  }
  return std::nullopt;
}

}  // namespace gangway::detail::control
