#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The part of the protocol that agents and workers share: be welcomed, beat, and notice when the driver is gone.
class driver_session {
 public:
  driver_session(clock::time_point now, message hello, duration patience);

  void receive(clock::time_point now, const message& what);

  /// Whether a heartbeat is due.
  bool tick(clock::time_point now);

  clock::time_point next_tick() const { return terms_ ? std::min(next_beat_, heard_ + timeout_) : heard_ + timeout_; }

  void send(message what);
  bool has_messages() const { return !outbox_.empty(); }
  std::vector<message> take_messages() { return std::exchange(outbox_, {}); }

  /// The first cause sticks.
  void end(wire_error cause);

  const std::optional<session_config>& terms() const { return terms_; }
  const std::optional<wire_error>& ending() const { return ending_; }

 private:
  clock::time_point heard_;
  clock::time_point next_beat_;
  duration timeout_;
  std::optional<session_config> terms_;
  std::optional<wire_error> ending_;
  std::vector<message> outbox_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/protocol/driver_session.ipp>
#endif
