#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <fcntl.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>

namespace gangway::detail::control {

/// The agents that one launcher has started. Use it only on its context.
class agent_pool {
 public:
  /// Is told how each has ended, in words that continue "the agent".
  using observer = std::function<void(agent_id, const std::string&)>;

  agent_pool(asio::io_context& context, agent_starter launch, observer on_ended)
      : context_{context}, launch_{std::move(launch)}, on_ended_{std::move(on_ended)} {}

  void start(const agent_config& ticket) {
    if (!launch_) fail(errc::unsupported, "the driver has no launcher");
    allow_descriptors_for(agents_.size());
    auto handle = launch_(ticket);
    auto copy = descriptor::checked(::fcntl(handle->descriptor(), F_DUPFD_CLOEXEC, 0), "cannot watch an agent");
    launched& added =
        agents_.emplace(ticket.agent, launched{std::move(handle), {context_, copy.release()}}).first->second;
    added.ended.async_wait(asio::posix::descriptor_base::wait_read,
                           [this, id = ticket.agent](std::error_code cancelled) {
                             if (cancelled) return;
                             on_ended_(id, agents_.at(id).handle->ending());
                             agents_.erase(id);
                           });
  }

  void stop(stop_agent order) {
    const auto found = agents_.find(order.agent);
    if (found != agents_.end()) order.made_contact ? found->second.handle->stop() : found->second.handle->abandon();
  }

  /// Stops them all, and leaves the context no work.
  void stop_all() {
    for (auto& [id, each] : agents_) {
      each.handle->stop();
      each.ended.cancel();
    }
  }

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
