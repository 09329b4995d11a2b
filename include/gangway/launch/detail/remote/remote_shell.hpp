#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/os/spawn.hpp>

/// How an agent gets to another machine. ssh or srun starts a shell there, whose command line is always the same, and
/// which reads one line of script from its standard input. So no login shell gets to parse an argument, and no other
/// user sees the environment.
namespace gangway::detail::control {

inline constexpr const char* script_reader = R"(IFS= read -r gangway_script && eval "$gangway_script")";

/// A word for that one line, which arrives as it is.
inline std::string script_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) {
    if (letter == '\0') fail(errc::invalid_argument, "an argument or variable holds a zero byte");
    word += letter == '\'' ? R"('\'')" : letter == '\n' ? R"('"$gangway_newline"')" : std::string(1, letter);
  }
  return word + '\'';
}

/// Goes to our folder if that exists there, and becomes the agent, with the rest of the input as its leash.
inline std::string agent_script(const command& agent, const std::map<std::string, std::string>& variables) {
  std::string script = R"(gangway_newline=$(printf '\n.'); gangway_newline=${gangway_newline%.}; )";
  // Through `command`, a variable that is read-only there does not end the shell.
  const auto set = [&](const std::string& name, std::string_view value) {
    script += fmt::format("command export {} 2>/dev/null; ", script_word(name + '=' + std::string{value}));
  };
  for (const auto& [name, value] : variables) set(name, value);
  for (const auto& [name, value] : agent.environment) {
    if (value) set(name, *value);
  }
  script += fmt::format("cd {}; ",
                        script_word(std::filesystem::absolute(agent.folder.empty() ? "." : agent.folder).native()));
  script += "GANGWAY_AGENT=3; export GANGWAY_AGENT; exec " + script_word(find_program(agent));
  for (const std::string& argument : agent.arguments) script += ' ' + script_word(argument);
  return script + " 3<&0 </dev/null\n";
}

/// This process's variables, but for those that describe its own machine or login.
inline std::map<std::string, std::string> portable_variables() {
  static constexpr std::array<std::string_view, 15> local_names{"_",
                                                                "DBUS_SESSION_BUS_ADDRESS",
                                                                "DISPLAY",
                                                                "GANGWAY_ADDRESS",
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

/// ssh takes the first value of each option, so the user's arguments win over ours, and ours over their configuration.
/// Ours are only what an agent cannot do without.
inline command ssh_carrier(const std::string& host, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none", "--", host,
                                     fmt::format("exec sh -c '{}'", script_reader)});
  return {.program = "ssh", .arguments = std::move(arguments)};
}

/// A step of one task, with all that the allocation has on that node. srun passes the environment on by itself.
inline command srun_carrier(const std::string& node, int gpus) {
  command step{
      .program = "srun",
      .arguments = {"--nodes=1", "--ntasks=1", "--nodelist=" + node, "--overlap", "--whole", "--cpu-bind=none",
                    "--mpi=none", "--export=ALL", "--job-name=gangway-agent", "--quiet", "sh", "-c", script_reader}};
  if (gpus > 0) step.arguments.insert(step.arguments.begin(), fmt::format("--gpus={}", gpus));
  // srun would read these as requests for this step, though they are meant for the user's own tasks.
  for (const char* name : {"SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_GPU", "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK",
                           "SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_DISTRIBUTION",
                           "SLURM_EXACT", "SLURM_EXCLUSIVE", "SLURM_STDINMODE"}) {
    step.environment[name] = std::nullopt;
  }
  return step;
}

}  // namespace gangway::detail::control
