#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <asio/post.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/launch/detail/join/join_machine.hpp>

namespace gangway::detail::control {

/// One link of a host that joins by itself, and the agents that the driver orders over it.
class host_visit {
 public:
  /// With a `run_id`, it leaves a job that has another: one user's jobs share the secret, and may share a port.
  host_visit(route way, secret key, join_request self, agent_starter launch, std::optional<std::string> run_id,
             duration patience);

  /// Returns when the link has ended and the agents are gone. Once `leave` is readable, it asks to be let go, and once
  /// `quit` is, it goes.
  const join_machine& run(int leave, int quit);

 private:
  void await(int bell, std::function<void()> action);

  void report(message news);

  void obey();

  void carry_out(const stop_agent& order) { agents_.stop(order); }

  void carry_out(const start_agent& order);

  asio::io_context context_{1};
  route way_;
  secret key_;
  std::optional<std::string> run_id_;
  agent_pool agents_;
  control_client<join_machine> link_;
  std::vector<asio::posix::stream_descriptor> bells_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_session.ipp>
#endif
