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

/// The agents that one launcher has started. Use it only on its context.
class agent_pool {
 public:
  /// Is told how each has ended, in words that continue "the agent".
  using observer = std::function<void(agent_id, const std::string&)>;

  agent_pool(asio::io_context& context, agent_starter launch, observer on_ended);

  void start(const agent_config& ticket);

  void stop(stop_agent order);

  /// Stops them all, and leaves the context no work.
  void stop_all();

  /// Once the context has run out.
  void wait() { agents_.clear(); }

 private:
  struct launched {
    std::unique_ptr<agent_handle> handle;
    asio::posix::stream_descriptor ended;
  };

  asio::io_context& context_;
  agent_starter launch_;
  observer on_ended_;
  std::map<agent_id, launched> agents_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/agent_pool.ipp>
#endif
