#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

/// An agent's side of the protocol, with no I/O and no clock. It starts and signals workers as the driver says,
/// reports what becomes of them, and kills them all when it loses the driver.
class agent_machine {
 public:
  /// What to do on the host.
  using order = std::variant<start_worker, signal_worker, find_ports>;

  agent_machine(clock::time_point now, agent_hello hello, duration patience) : link_{now, std::move(hello), patience} {}

  // From the link.

  void receive(clock::time_point now, const message& what) {
    link_.receive(now, what);
    if (ending()) return kill_all();
    if (const auto* start = std::get_if<start_worker>(&what)) {
      killed_.emplace(start->worker, false);
      orders_.emplace_back(*start);
    }
    if (const auto* signal = std::get_if<signal_worker>(&what); signal != nullptr && killed_.contains(signal->worker)) {
      orders_.emplace_back(*signal);
    }
    if (const auto* wanted = std::get_if<find_ports>(&what)) orders_.emplace_back(*wanted);
    if (const auto* taken = std::get_if<output_taken>(&what)) unread_bytes_ -= taken->bytes;
  }

  void tick(clock::time_point now) {
    if (link_.tick(now)) link_.send(heartbeat{});
    if (ending()) kill_all();
  }
  clock::time_point next_tick() const { return link_.next_tick(); }

  void disconnected(wire_error cause) {
    link_.end(std::move(cause));
    kill_all();
  }

  // From the host.

  /// Takes `leaving`, `ports_found` and any of the `worker_` messages.
  void report(message news) {
    if (const auto* printed = std::get_if<worker_printed>(&news)) unread_bytes_ += printed->lines.size();
    if (const auto* exited = std::get_if<worker_exited>(&news)) killed_.erase(exited->worker);
    link_.send(std::move(news));
  }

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

  void kill_all() {
    for (auto& [worker, killed] : killed_) {
      if (!std::exchange(killed, true)) orders_.emplace_back(signal_worker{worker, SIGKILL});
    }
  }

  driver_session link_;
  std::map<worker_id, bool> killed_;  ///< Has every worker that has not exited.
  std::vector<order> orders_;
  std::uint64_t unread_bytes_ = 0;
};

}  // namespace gangway::detail::control
