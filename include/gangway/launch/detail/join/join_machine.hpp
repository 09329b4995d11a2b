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

/// The side of the protocol of a host that joins by itself, with no I/O and no clock.
class join_machine {
 public:
  using order = std::variant<start_agent, stop_agent>;

  join_machine(clock::time_point now, join_request offer, duration patience) : link_{now, std::move(offer), patience} {}

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return link_.next_tick(); }
  void disconnected(wire_error cause) { link_.end(std::move(cause)); }

  /// Takes `agent_ended` and `leaving`.
  void report(message news) { link_.send(std::move(news)); }

  std::vector<message> take_messages() { return link_.take_messages(); }
  std::vector<order> take_orders() { return std::exchange(orders_, {}); }

  /// Set once it is admitted.
  const std::optional<join_reply>& terms() const { return terms_; }
  const std::optional<wire_error>& ending() const { return link_.ending(); }

  /// Set if the driver has let it go. It has no failure only if the job has succeeded.
  const std::optional<goodbye>& farewell() const { return farewell_; }

 private:
  driver_session link_;
  std::optional<join_reply> terms_;
  std::optional<goodbye> farewell_;
  std::vector<order> orders_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_machine.ipp>
#endif
