#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/spawn.hpp>

/// How an agent gets to another machine. ssh or srun starts a shell there, whose command line is always the same, and
/// which reads one line of script from its standard input. So no login shell gets to parse an argument, and no other
/// user sees the environment.
namespace gangway::detail::control {

inline constexpr const char* script_reader = R"(IFS= read -r gangway_script && eval "$gangway_script")";

/// Goes to our folder if that exists there, and becomes the agent, with the rest of the input as its leash.
std::string agent_script(const command& agent, const std::map<std::string, std::string>& variables);

/// This process's variables, but for those that describe its own machine or login.
std::map<std::string, std::string> portable_variables();

/// ssh takes the first value of each option, so the user's arguments win over ours, and ours over their configuration.
/// Ours are only what an agent cannot do without.
command ssh_carrier(const std::string& host, std::vector<std::string> arguments);

/// A step of one task, with all that the allocation has on that node. srun passes the environment on by itself.
command srun_carrier(const std::string& node, int gpus);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/remote_shell.ipp>
#endif
