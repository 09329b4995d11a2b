#pragma once

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/launch/detail/agent/worker_adapter.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::control {

/// Runs an agent whose workers are processes of `program`, until it loses the driver or `quit` is readable. It needs a
/// process to itself, because it handles SIGTERM and reaps every child. `quit` is the socket of `run_under_subreaper`.
void run_process_agent(const agent_config& config, const any_probe& probe, command program, worker_adapter& adapter,
                       int quit);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/process_agent.ipp>
#endif
