#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE agent_pool::agent_pool(asio::io_context& context, agent_starter launch, observer on_ended)
    : context_{context}, launch_{std::move(launch)}, on_ended_{std::move(on_ended)} {}

GANGWAY_INLINE void agent_pool::start(const agent_config& config) {
  if (!launch_) fail(errc::unsupported, "cannot start an agent: the driver has no launcher");
  allow_descriptors_for(agents_.size());
  watch(config.agent, launch_(config));
}

GANGWAY_INLINE void agent_pool::adopt(agent_handles running) {
  for (auto& [id, handle] : running) watch(id, std::move(handle));
}

GANGWAY_INLINE agent_handles agent_pool::release() {
  agent_handles running;
  for (auto& [id, each] : std::exchange(agents_, {})) running.emplace(id, std::move(each.handle));
  return running;
}

GANGWAY_INLINE void agent_pool::watch(agent_id id, std::unique_ptr<agent_handle> handle) {
  auto copy = descriptor::checked(::fcntl(handle->descriptor(), F_DUPFD_CLOEXEC, 0), "cannot watch an agent");
  running_agent& added =
      agents_.emplace(id, running_agent{std::move(handle), {context_, copy.release()}}).first->second;
  added.ended.async_wait(asio::posix::descriptor_base::wait_read, [this, id](std::error_code cancelled) {
    if (cancelled) return;
    on_ended_(id, agents_.at(id).handle->ending());
    agents_.erase(id);
  });
}

GANGWAY_INLINE void agent_pool::stop(stop_agent request) {
  const auto found = agents_.find(request.agent);
  if (found != agents_.end()) request.made_contact ? found->second.handle->stop() : found->second.handle->abandon();
}

GANGWAY_INLINE void agent_pool::stop_all() {
  for (auto& [id, each] : agents_) {
    each.handle->stop();
    each.ended.cancel();
  }
}

}  // namespace gangway::detail::control
