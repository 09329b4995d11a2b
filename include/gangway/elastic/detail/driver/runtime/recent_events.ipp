#pragma once

#include <algorithm>

#include <gangway/elastic/detail/driver/runtime/recent_events.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void recent_events::add(event what, bool is_from_worker) {
  const auto count = static_cast<std::size_t>(std::ranges::count(entries_, is_from_worker, &entry::is_from_worker));
  if (count == (is_from_worker ? max_from_workers : max_from_driver)) {
    entries_.erase(std::ranges::find(entries_, is_from_worker, &entry::is_from_worker));
  }
  entries_.push_back({std::move(what), is_from_worker});
}

GANGWAY_INLINE std::vector<event> recent_events::list() const {
  std::vector<event> events;
  events.reserve(entries_.size());
  for (const entry& each : entries_) events.push_back(each.what);
  return events;
}

}  // namespace gangway::detail::control
