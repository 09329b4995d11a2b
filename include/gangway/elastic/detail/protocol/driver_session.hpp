#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The part of the protocol that all of the driver's clients share, with no I/O: send a hello, wait for the
/// `session_config`, time the heartbeats, and detect that the driver has failed.
class driver_session {
 public:
  /// `timeout` bounds the wait for the `session_config`. After that, its heartbeat timeout applies. If `may_fail_over`,
  /// losing the driver only detaches the session, until `attach` or `end`. The host's command bounds that wait.
  driver_session(clock::time_point now, message hello, duration timeout, bool may_fail_over = false);

  /// Starts over with a new driver, which answers once it has heard from the other hosts too.
  void attach(message hello);

  void disconnected(wire_error cause);

  void receive(clock::time_point now, const message& what);

  /// Disconnects if the driver has timed out. Returns whether a heartbeat is due.
  bool tick(clock::time_point now);

  clock::time_point next_tick() const {
    if (link_ == link::detached || link_ == link::attaching) return clock::time_point::max();
    if (pause_ == pause_reason::suspended) return next_heartbeat_;
    return config_ ? std::min(next_heartbeat_, last_received_ + timeout_) : last_received_ + timeout_;
  }

  /// While detached, it drops all but a worker's events: the next hello says where the client stands.
  void send(message what);
  bool has_messages() const { return !outbox_.empty(); }
  std::vector<message> take_messages() { return std::exchange(outbox_, {}); }

  bool may_fail_over() const { return may_fail_over_; }
  bool is_admitted() const { return link_ == link::admitted; }
  bool is_detached() const { return link_ == link::detached; }

  /// Only the first cause is kept. Later messages are not sent.
  void end(wire_error cause);

  /// From the last driver that has admitted this client.
  const std::optional<session_config>& config() const { return config_; }
  pause_reason pause() const { return end_cause_ ? pause_reason::none : pause_; }
  const std::optional<wire_error>& end_cause() const { return end_cause_; }

 private:
  enum class link : std::uint8_t { connecting, admitted, detached, attaching };

  link link_ = link::connecting;
  bool may_fail_over_;
  clock::time_point last_received_;
  clock::time_point next_heartbeat_;
  duration timeout_;
  pause_reason pause_ = pause_reason::none;
  std::optional<session_config> config_;
  std::optional<wire_error> end_cause_;
  std::vector<message> outbox_;
  std::vector<message> events_;  ///< For the next driver.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/protocol/driver_session.ipp>
#endif
