#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/launch/detail/join/join_machine.hpp>

namespace gangway::detail::control {

/// What a session needs besides if the driver can be replaced. The agents then outlive it.
struct replaceable_driver {
  agent_handles& agents;  ///< The session takes them from here, and returns those that still run.
  std::string locator;
  std::function<void(const session_config&)> on_admitted;  ///< Runs before any agent is started.
  std::stop_token superseded;                              ///< Ends the session at once.
};

/// One connection from a joining host to the driver, and the agents that the driver starts through it: the I/O around
/// `join_machine`.
class join_session {
 public:
  join_session(route to_driver, secret key, join_request request, agent_starter start_agent, duration connect_timeout,
               const replaceable_driver* replaceable);

  /// Returns when the connection has ended, and the agents are gone or handed back. When `leave` becomes readable it
  /// asks the driver to release this host with `leave_signal`, and when `quit` does it disconnects.
  const join_machine& run(int leave, const std::atomic<int>& leave_signal, int quit);

  /// Has the driver suspend the job, calls `while_suspended`, and has it resume the job. Call it on another thread.
  void suspend_during(const std::function<void()>& while_suspended);

  /// Thread-safe.
  bool is_suspended() const { return wait_for_any({suspended_.get()}, duration::zero()); }

 private:
  void when_readable(int file, std::function<void()> action);

  void report(message what);
  void disconnect(wire_error cause);

  void execute_orders();
  void execute(const stop_agent& order) { agents_.stop(order); }
  void execute(const start_agent& order);

  asio::io_context context_{1};
  route route_;
  secret key_;
  const replaceable_driver* replaceable_;
  bool is_admitted_ = false;
  event_fd suspended_;  ///< Readable while the job is.
  agent_pool agents_;
  control_client<join_machine> client_;
  std::vector<asio::posix::stream_descriptor> watched_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_session.ipp>
#endif
