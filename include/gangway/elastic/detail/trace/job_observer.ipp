#pragma once

#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/job_observer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE spectator::spectator(const std::filesystem::path& trace_path, std::function<void(errand)> hand_off)
    : hand_off_{std::move(hand_off)} {
  if (!trace_path.empty()) trace_.emplace(trace_path);
}

GANGWAY_INLINE std::optional<trace_config> spectator::terms() const {
  if (!trace_) return std::nullopt;
  return trace_config{std::chrono::system_clock::now(), elapsed()};
}

GANGWAY_INLINE void spectator::note(const event& what) {
  const duration time = elapsed();
  auto closed = chronicle_.note(what, time);
  if (!trace_) return;
  hand_off_([this, what, time, closed = std::move(closed)] {
    trace_->add(what, time);
    for (const generation_result& each : closed) trace_->add(each);
  });
}

GANGWAY_INLINE void spectator::closed(connection_id link) {
  if (trace_) hand_off_([this, link] { trace_->part_from(link); });
}

GANGWAY_INLINE void spectator::conclude(job_result& result) {
  chronicle_.list_in(result);
  if (trace_) hand_off_([this] { trace_->close(); });
}

}  // namespace gangway::detail::control
