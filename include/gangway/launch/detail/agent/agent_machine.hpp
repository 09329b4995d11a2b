#pragma once

#include <csignal>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/agent_history.hpp>

namespace gangway::detail::control {

/// The agent's protocol state machine, with no I/O and no clock. It turns the driver's messages into orders to start
/// and signal workers, reports their output and exits, and orders them all killed when the driver is lost.
/// If another driver may take over, it keeps them for that one instead.
class agent_machine {
 public:
  /// Something for `agent` to do on the host.
  using order = std::variant<start_worker, signal_worker, find_ports, device_holds>;

  agent_machine(clock::time_point now, agent_hello hello, duration connect_timeout, bool may_fail_over = false)
      : session_{now, hello, connect_timeout, may_fail_over}, hello_{std::move(hello)} {}

  // Input from the connection.

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const;

  void disconnected(wire_error cause);

  /// Another driver has taken over.
  void attach(clock::time_point now, const std::vector<route>& routes);
  bool is_detached() const { return session_.is_detached(); }
  const std::vector<route>& routes() const { return hello_.routes; }

  // Input from the host.

  /// Takes `leaving`, `ports_found` and any of the `worker_` messages.
  void report(message what);

  // Output.

  std::vector<message> take_messages() { return session_.take_messages(); }
  std::vector<order> take_orders() { return std::exchange(orders_, {}); }

  /// Flow control. While this is false the workers' pipes are not read, so a slow consumer blocks the workers instead
  /// of using up memory.
  bool wants_output() const { return unacked_bytes_ < output_window_bytes; }

  std::size_t workers() const { return sent_kill_.size(); }
  const std::optional<session_config>& config() const { return session_.config(); }
  const std::optional<wire_error>& end_cause() const { return session_.end_cause(); }
  bool finished() const { return end_cause() && sent_kill_.empty(); }

 private:
  static constexpr std::uint64_t output_window_bytes = 256 << 10;

  clock::time_point gang_deadline() const;
  void send(message what);
  void kill_all();

  driver_session session_;
  agent_hello hello_;
  agent_history history_;
  /// Set while it runs a gang, which nothing else would stop if the driver froze and a successor started another.
  std::optional<clock::time_point> gang_ends_at_;
  std::map<worker_id, bool> sent_kill_;  ///< One entry for each worker that has not exited.
  std::vector<order> orders_;
  std::uint64_t unacked_bytes_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/agent_machine.ipp>
#endif
