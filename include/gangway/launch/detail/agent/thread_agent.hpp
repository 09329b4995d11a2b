#pragma once

#include <functional>
#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::control {

/// Starts an agent on a new thread of this process. Its workers are threads too, and each runs `work`.
std::unique_ptr<agent_handle> start_thread_agent(const agent_config& config, const any_probe& probe,
                                                 any_transport transport, const std::function<void(worker&)>& work);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/thread_agent.ipp>
#endif
