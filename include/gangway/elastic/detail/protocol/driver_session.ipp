#pragma once

#include <fmt/format.h>

#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_session::driver_session(clock::time_point now, message hello, duration timeout,
                                              bool may_fail_over)
    : may_fail_over_{may_fail_over}, last_received_{now}, timeout_{timeout} {
  send(std::move(hello));
}

GANGWAY_INLINE void driver_session::attach(message hello) {
  link_ = link::attaching;
  pause_ = pause_reason::none;
  outbox_.clear();
  send(std::move(hello));
  for (message& each : std::exchange(events_, {})) send(std::move(each));
}

GANGWAY_INLINE void driver_session::disconnected(wire_error cause) {
  const bool is_loss = cause.code == errc::peer_lost || cause.code == errc::timed_out;
  if (!may_fail_over_ || !is_loss) return end(std::move(cause));
  link_ = link::detached;
  pause_ = pause_reason::none;
  outbox_.clear();
}

GANGWAY_INLINE void driver_session::receive(clock::time_point now, const message& what) {
  last_received_ = now;
  if (const auto* config = std::get_if<session_config>(&what)) {
    config_ = *config;
    link_ = link::admitted;
    timeout_ = config->heartbeat_timeout;
    next_heartbeat_ = now + config->heartbeat_interval;
  }
  if (const auto* beat = std::get_if<heartbeat>(&what); beat != nullptr && config_) pause_ = beat->pause;
  if (const auto* dismissed = std::get_if<dismissal>(&what)) end(dismissed->cause);
}

GANGWAY_INLINE bool driver_session::tick(clock::time_point now) {
  if (link_ == link::detached || link_ == link::attaching) return false;
  // If the host of a suspended driver dies, our heartbeats go unacknowledged, and TCP ends the connection.
  if (now - last_received_ >= timeout_ && pause_ != pause_reason::suspended) {
    disconnected({errc::peer_lost, fmt::format("the driver has been silent for {:g} s", in_seconds(timeout_))});
  }
  if (!is_admitted() || now < next_heartbeat_) return false;
  next_heartbeat_ = now + config_->heartbeat_interval;
  return true;
}

GANGWAY_INLINE void driver_session::send(message what) {
  if (end_cause_) return;
  if (!is_detached()) return outbox_.push_back(std::move(what));
  if (std::holds_alternative<worker_event>(what)) events_.push_back(std::move(what));
}

GANGWAY_INLINE void driver_session::end(wire_error cause) {
  if (!end_cause_) end_cause_ = std::move(cause);
}

}  // namespace gangway::detail::control
