// Starting and stopping the process of an agent, on this machine or through ssh or srun.
#pragma once

#include <memory>
#include <string>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/launch/detail/remote/srun_relay.hpp>

namespace gangway::detail::control {

/// Starts `program` as a child of this process, and sends it its `bootstrap_message`.
std::unique_ptr<agent_handle> start_local_agent(command program, const std::string& bootstrap);

/// Starts `ssh`, and sends it `input`: the `agent_script` and the `bootstrap_message`.
std::unique_ptr<agent_handle> start_ssh_agent(command ssh, std::string input);

/// Starts `srun`, which runs `relay.script()`.
std::unique_ptr<agent_handle> start_srun_agent(command srun, relay_client relay);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/agent_handles.ipp>
#endif
