#pragma once

#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_session::driver_session(clock::time_point now, message hello, duration patience)
    : heard_{now}, timeout_{patience} {
  send(std::move(hello));
}

GANGWAY_INLINE void driver_session::receive(clock::time_point now, const message& what) {
  heard_ = now;
  if (const auto* given = std::get_if<session_config>(&what)) {
    terms_ = *given;
    timeout_ = given->heartbeat_timeout;
    next_beat_ = now + given->heartbeat_interval;
  }
  if (const auto* told = std::get_if<dismissal>(&what)) end(told->cause);
}

GANGWAY_INLINE bool driver_session::tick(clock::time_point now) {
  if (now - heard_ >= timeout_) {
    end({errc::peer_lost, fmt::format("the driver has been silent for {:g} s", in_seconds(timeout_))});
  }
  if (!terms_ || now < next_beat_) return false;
  next_beat_ = now + terms_->heartbeat_interval;
  return true;
}

GANGWAY_INLINE void driver_session::send(message what) {
  if (!ending_) outbox_.push_back(std::move(what));
}

GANGWAY_INLINE void driver_session::end(wire_error cause) {
  if (!ending_) ending_ = std::move(cause);
}

}  // namespace gangway::detail::control
