#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/launch/detail/agent/thread_agent.hpp>
#include <gangway/launch/thread_launcher.hpp>

namespace gangway {

GANGWAY_INLINE launcher thread_launcher(any_transport transport, worker_function work, any_probe probe) {
  auto start = [transport, work = std::move(work),
                probe = std::move(probe)](const detail::control::agent_config& config) {
    if (!config.is_local) {
      detail::fail(errc::unsupported, "cannot start worker threads on {}, which is another machine", config.host);
    }
    return detail::control::start_thread_agent(config, probe, transport, work);
  };
  return detail::private_access::make<launcher>(std::move(start));
}

}  // namespace gangway
