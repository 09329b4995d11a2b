#pragma once

#include <utility>

#include <gangway/elastic/detail/driver/state/save_barrier.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void save_barrier::after_saving(action next) { is_enabled_ ? next_.push_back(std::move(next)) : next(); }

GANGWAY_INLINE void save_barrier::lift() {
  is_enabled_ = false;
  on_saved();
  on_save_started();
  on_saved();
}

GANGWAY_INLINE bool save_barrier::take_request() { return std::exchange(is_requested_, false); }

GANGWAY_INLINE void save_barrier::on_save_started() { in_flight_ = std::exchange(next_, {}); }

GANGWAY_INLINE void save_barrier::on_saved() {
  for (const action& each : std::exchange(in_flight_, {})) each();
}

}  // namespace gangway::detail::control
