#pragma once

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The protocol state machine of a host that joins a job by itself, with no I/O and no clock.
class join_machine {
 public:
  using order = std::variant<start_agent, stop_agent>;

  join_machine(clock::time_point now, join_request request, duration connect_timeout)
      : session_{now, std::move(request), connect_timeout} {}

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return session_.next_tick(); }
  void disconnected(wire_error cause) { session_.end(std::move(cause)); }

  /// Takes `agent_ended` and `leaving`, and before that a `signal_worker` for no worker, which says how to stop them.
  void report(message what) { session_.send(std::move(what)); }

  /// Asks the driver to suspend the job, or to resume it.
  void request(pause_reason pause) { session_.send(heartbeat{.pause = requested_ = pause}); }
  bool is_suspended() const { return session_.pause() == pause_reason::suspended; }

  std::vector<message> take_messages() { return session_.take_messages(); }
  std::vector<order> take_orders() { return std::exchange(orders_, {}); }

  /// Set once the driver has admitted this host.
  const std::optional<join_reply>& reply() const { return reply_; }
  const std::optional<session_config>& config() const { return session_.config(); }
  const std::optional<wire_error>& end_cause() const { return session_.end_cause(); }

  /// Set if the driver has released this host. It carries a failure unless the job has succeeded.
  const std::optional<goodbye>& final_message() const { return final_message_; }

 private:
  driver_session session_;
  pause_reason requested_ = pause_reason::none;
  std::optional<join_reply> reply_;
  std::optional<goodbye> final_message_;
  std::vector<order> orders_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_machine.ipp>
#endif
