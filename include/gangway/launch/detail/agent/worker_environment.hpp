#pragma once

#include <cstdlib>
#include <limits>
#include <string>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

inline constexpr const char* torch_store_variable = "TORCHELASTIC_USE_AGENT_STORE";

/// Whether the agent is to serve PyTorch's store. Otherwise a program that needs one has its rank 0 serve it.
bool uses_torch_store(const command& program);

/// Gives a program the variables that it would have under horovodrun and torchrun, and in a TensorFlow cluster.
void add_gang_variables(command& program, const rank_env& gang, const std::string& role, const std::string& job);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/worker_environment.ipp>
#endif
