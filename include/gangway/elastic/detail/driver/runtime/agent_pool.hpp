#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <fcntl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

using agent_handles = std::map<agent_id, std::unique_ptr<agent_handle>>;

/// Starts agents through a launcher and watches for their exit. Use it only on its context's thread.
class agent_pool {
 public:
  /// Called when an agent exits. The text is a predicate for "the agent", such as "exited with status 1".
  using observer = std::function<void(agent_id, const std::string&)>;

  agent_pool(asio::io_context& context, agent_starter launch, observer on_ended);

  void start(const agent_config& config);

  /// Takes in agents that another pool has released.
  void adopt(agent_handles running);

  /// Hands over the agents, which go on running. The context must not run again.
  agent_handles release();

  void stop(stop_agent request);

  /// Stops every agent and cancels the watches, so that the context's `run` can return.
  void stop_all();

  /// Waits for the agents to exit. Call it after the context's `run` has returned.
  void wait() { agents_.clear(); }

 private:
  struct running_agent {
    std::unique_ptr<agent_handle> handle;
    asio::posix::stream_descriptor ended;
  };

  void watch(agent_id id, std::unique_ptr<agent_handle> handle);

  asio::io_context& context_;
  agent_starter launch_;
  observer on_ended_;
  std::map<agent_id, running_agent> agents_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/agent_pool.ipp>
#endif
