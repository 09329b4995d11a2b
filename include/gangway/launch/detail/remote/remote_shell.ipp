#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>

namespace gangway::detail::control {

inline constexpr const char* script_reader = R"(IFS= read -r gangway_script && eval "$gangway_script")";

/// Quotes `text` as one shell word. The script is a single line, so a newline is spelled through a variable.
inline std::string shell_quote(std::string_view text) {
  std::string word = "'";
  for (const char character : text) {
    if (character == '\0')
      fail(errc::invalid_argument, "cannot start a remote agent: an argument or variable contains a NUL byte");
    word += character == '\'' ? R"('\'')" : character == '\n' ? R"('"$gangway_newline"')" : std::string(1, character);
  }
  return word + '\'';
}

GANGWAY_INLINE std::optional<std::filesystem::path> fallback_folder() {
  const auto chosen = variable("GANGWAY_FALLBACK_FOLDER");
  if (!chosen || chosen->empty()) return std::nullopt;
  return std::filesystem::path{"."} / *chosen;  // So that `cd` neither searches CDPATH nor takes it for an option.
}

GANGWAY_INLINE std::string missing_folder_message(const std::filesystem::path& folder) {
  return fmt::format("cannot enter the working folder {}; create it on this host, or set GANGWAY_FALLBACK_FOLDER",
                     folder.native());
}

inline std::string enter_folder_script(const std::filesystem::path& folder) {
  const auto fallback = fallback_folder();
  const std::string otherwise =
      fallback ? fmt::format("cd {}", shell_quote(fallback->native()))
               : fmt::format(R"({{ printf '%s\n' {} >&2; false; }})", shell_quote(missing_folder_message(folder)));
  return fmt::format("cd {} 2>/dev/null || {} || exit 1; ", shell_quote(folder.native()), otherwise);
}

GANGWAY_INLINE std::string agent_script(const command& agent, const std::map<std::string, std::string>& variables) {
  std::string script = R"(gangway_newline=$(printf '\n.'); gangway_newline=${gangway_newline%.}; )";
  // `command` keeps the shell from exiting if the variable is read-only on that host.
  const auto set = [&](const std::string& name, std::string_view value) {
    script += fmt::format("command export {} 2>/dev/null; ", shell_quote(name + '=' + std::string{value}));
  };
  for (const auto& [name, value] : variables) set(name, value);
  for (const auto& [name, value] : agent.environment) {
    if (value) set(name, *value);
  }
  script += enter_folder_script(agent.folder.empty() ? std::filesystem::current_path()
                                                     : std::filesystem::absolute(agent.folder));
  script += "GANGWAY_AGENT=3; export GANGWAY_AGENT; exec " + shell_quote(find_program(agent));
  for (const std::string& argument : agent.arguments) script += ' ' + shell_quote(argument);
  return script + " 3<&0 </dev/null\n";
}

GANGWAY_INLINE std::map<std::string, std::string> portable_variables() {
  static constexpr std::array<std::string_view, 16> local_names{"_",
                                                                "DBUS_SESSION_BUS_ADDRESS",
                                                                "DISPLAY",
                                                                "GANGWAY_ADDRESS",
                                                                "GANGWAY_LOCATOR",
                                                                "GANGWAY_SECRET_FILE",
                                                                "HOME",
                                                                "HOST",
                                                                "HOSTNAME",
                                                                "KRB5CCNAME",
                                                                "LOGNAME",
                                                                "OLDPWD",
                                                                "PWD",
                                                                "SHELL",
                                                                "SHLVL",
                                                                "USER"};
  std::map<std::string, std::string> kept;
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    const bool is_local =
        std::ranges::count(local_names, name) > 0 || name.starts_with("SSH_") || name.starts_with("XDG_");
    if (!is_local && name.size() < text.size()) kept.emplace(name, text.substr(name.size() + 1));
  }
  return kept;
}

GANGWAY_INLINE command ssh_command(const std::string& host, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none", "--", host,
                                     fmt::format("exec sh -c '{}'", script_reader)});
  return {.program = "ssh", .arguments = std::move(arguments)};
}

GANGWAY_INLINE command srun_command(const std::string& node, int gpus, std::optional<int> het_group,
                                    const std::string& script) {
  std::vector<std::string> arguments{
      "--nodes=1",  "--ntasks=1",   "--nodelist=" + node,       "--overlap", "--whole", "--cpu-bind=none",
      "--mpi=none", "--export=ALL", "--job-name=gangway-agent", "--quiet"};
  if (gpus > 0) arguments.push_back(fmt::format("--gpus={}", gpus));
  if (het_group) arguments.push_back(fmt::format("--het-group={}", *het_group));
  arguments.insert(arguments.end(), {"sh", "-c", script});
  return slurm_command("srun", std::move(arguments));
}

}  // namespace gangway::detail::control
