#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// An agent's side of the protocol, with no I/O and no clock. It starts and signals workers as the driver says,
/// reports what becomes of them, and kills them all when it loses the driver.
class agent_machine {
 public:
  /// What to do on the host.
  using order = std::variant<start_worker, signal_worker, find_ports>;

  agent_machine(clock::time_point now, agent_hello hello, duration patience) : link_{now, std::move(hello), patience} {}

  // From the link.

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return link_.next_tick(); }

  void disconnected(wire_error cause);

  // From the host.

  /// Takes `leaving`, `ports_found` and any of the `worker_` messages.
  void report(message news);

  // What is to be done.

  std::vector<message> take_messages() { return link_.take_messages(); }
  std::vector<order> take_orders() { return std::exchange(orders_, {}); }

  /// While this is false the workers' pipes are left to fill, so a slow reader slows them and costs no memory.
  bool wants_output() const { return unread_bytes_ < output_window_bytes; }

  std::size_t workers() const { return killed_.size(); }
  const std::optional<session_config>& terms() const { return link_.terms(); }
  const std::optional<wire_error>& ending() const { return link_.ending(); }
  bool finished() const { return ending() && killed_.empty(); }

 private:
  static constexpr std::uint64_t output_window_bytes = 256 << 10;

  void kill_all();

  driver_session link_;
  std::map<worker_id, bool> killed_;  ///< Has every worker that has not exited.
  std::vector<order> orders_;
  std::uint64_t unread_bytes_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/agent_machine.ipp>
#endif
