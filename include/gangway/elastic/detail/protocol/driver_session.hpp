#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The part of the protocol that agents and workers share: be welcomed, beat, and notice when the driver is gone.
class driver_session {
 public:
  driver_session(clock::time_point now, message hello, duration patience) : heard_{now}, timeout_{patience} {
    send(std::move(hello));
  }

  void receive(clock::time_point now, const message& what) {
    heard_ = now;
    if (const auto* given = std::get_if<session_config>(&what)) {
      terms_ = *given;
      timeout_ = given->heartbeat_timeout;
      next_beat_ = now + given->heartbeat_interval;
    }
    if (const auto* told = std::get_if<dismissal>(&what)) end(told->cause);
  }

  /// Whether a heartbeat is due.
  bool tick(clock::time_point now) {
    if (now - heard_ >= timeout_) {
      end({errc::peer_lost, fmt::format("the driver has been silent for {:g} s", in_seconds(timeout_))});
    }
    if (!terms_ || now < next_beat_) return false;
    next_beat_ = now + terms_->heartbeat_interval;
    return true;
  }

  clock::time_point next_tick() const { return terms_ ? std::min(next_beat_, heard_ + timeout_) : heard_ + timeout_; }

  void send(message what) {
    if (!ending_) outbox_.push_back(std::move(what));
  }
  bool has_messages() const { return !outbox_.empty(); }
  std::vector<message> take_messages() { return std::exchange(outbox_, {}); }

  /// The first cause sticks.
  void end(wire_error cause) {
    if (!ending_) ending_ = std::move(cause);
  }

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
