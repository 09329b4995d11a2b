// The ssh and srun command lines that start an agent on another machine. The user's arguments and variables are on
// neither, so no login shell parses them, and other users cannot see the environment in `ps`. ssh starts a shell that
// reads a one-line script from its standard input, and srun starts a relay (see srun_relay.hpp).
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// Where the user lets a host work if it lacks the job's working folder. Without one such a host is refused, since
/// relative paths would name other files there.
std::optional<std::filesystem::path> fallback_folder();

std::string missing_folder_message(const std::filesystem::path& folder);

/// The script: it sets `variables`, changes to our working folder, and executes the agent with the rest of the input as
/// its parent pipe.
std::string agent_script(const command& agent, const std::map<std::string, std::string>& variables);

/// This process's environment, without the variables that describe its own machine or login.
std::map<std::string, std::string> portable_variables();

/// Adds only the options that an agent needs. ssh uses the first value of each option, so the user's `arguments`
/// override ours, and ours override the user's configuration file.
command ssh_command(const std::string& host, std::vector<std::string> arguments);

/// A step of one task that runs `script`, with all of the allocation's resources on that node. srun forwards the
/// environment itself, but for `slurm_option_variables`.
command srun_command(const std::string& node, int gpus, std::optional<int> het_group, const std::string& script);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/remote_shell.ipp>
#endif
