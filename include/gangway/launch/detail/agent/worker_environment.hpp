// The environment variables through which a program that does not use the library learns its rank.
#pragma once

#include <string>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// "True" if the agent serves PyTorch's store. Otherwise rank 0 of a program that needs one serves it.
inline constexpr const char* torch_store_variable = "TORCHELASTIC_USE_AGENT_STORE";

/// Sets the variables that the program would have under horovodrun and torchrun, and in a TensorFlow cluster.
void add_rank_variables(command& program, const rank_env& ranks, const std::string& role, const std::string& job);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/worker_environment.ipp>
#endif
