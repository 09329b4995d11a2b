#pragma once

#include <algorithm>
#include <fstream>
#include <initializer_list>
#include <utility>
#include <vector>

#include <unistd.h>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

inline constexpr int largest_group = 1'000'000;

/// The command lines of this process's ancestors, from its parent upwards, as far as they can be read.
inline std::vector<std::vector<std::string>> ancestor_command_lines() {
  constexpr std::size_t max_depth = 64;
  std::vector<std::vector<std::string>> commands;
  for (int pid = ::getppid(); pid > 0 && commands.size() < max_depth;) {
    std::ifstream status{fmt::format("/proc/{}/status", pid)};
    commands.push_back(command_line_of(std::to_string(pid)));
    pid = 0;
    for (std::string field; pid == 0 && status >> field;) {
      if (field == "PPid:") status >> pid;
    }
  }
  return commands;
}

/// Reads the variables with these names, and `MASTER_ADDR` and `MASTER_PORT`. `local_size` may be null.
inline launcher_env read_rank_variables(std::string launcher, const char* rank, const char* size,
                                        const char* local_size) {
  launcher_env env{.launcher = std::move(launcher), .size = number_variable(size, 1, largest_group)};
  env.rank = number_variable(rank, 0, env.size - 1);
  env.serves_store = env.rank == 0;
  if (local_size != nullptr && variable(local_size)) env.local_size = number_variable(local_size, 1, largest_group);
  env.host = variable("MASTER_ADDR").value_or("");
  if (variable("MASTER_PORT")) env.port = static_cast<std::uint16_t>(number_variable("MASTER_PORT", 1, 65535));
  return env;
}

inline std::string joined_variables(std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) text += variable(name).value_or("") + ' ';
  return text;
}

inline std::optional<launcher_env> read_torchrun_env() {
  if (!variable("RANK") || !variable("WORLD_SIZE")) return std::nullopt;
  auto env = read_rank_variables("RANK and WORLD_SIZE", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE");
  if (variable("TORCHELASTIC_USE_AGENT_STORE") == "True") {
    env.method = rendezvous_method::torchrun_store;
    // The restart count is left out, because torchrun's agents may disagree on it.
    env.launch_id = joined_variables({"TORCHELASTIC_RUN_ID", "MASTER_PORT"});
  }
  return env;
}

inline std::optional<launcher_env> read_tf_config_env() {
  if (!variable("TF_CONFIG")) return std::nullopt;
  const auto config = tf_config::from_environment();
  if (config.cluster.empty()) return std::nullopt;
  const auto rank = config.rank();
  if (!rank) {
    fail(errc::bad_input, "TF_CONFIG makes this process {}, but only the chief and the workers have ranks",
         config.task->name());
  }
  launcher_env env{.launcher = "TF_CONFIG", .rank = *rank, .size = config.world_size(), .serves_store = *rank == 0};
  if (const auto leader = config.leader()) {
    const std::string& text = config.cluster.task_address(*leader);
    const auto address = parse_host_and_port(text);
    if (!address || address->port.value_or(0) == 0) {
      fail(errc::bad_input, "TF_CONFIG puts {} at {}, which is not HOST:PORT", leader->name(), excerpt(text));
    }
    env.host = address->host;
    env.port = *address->port;
  }
  return env;
}

inline std::optional<launcher_env> read_open_mpi_env() {
  if (!variable("OMPI_COMM_WORLD_RANK")) return std::nullopt;
  auto env =
      read_rank_variables("mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE");
  if (variable("PMIX_NAMESPACE")) {
    env.method = rendezvous_method::file;
    // Open MPI 4's namespaces differ in only 16 bits, so its random key for each launch is added.
    env.launch_id = joined_variables({"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"});
  }
  return env;
}

inline std::optional<launcher_env> read_mpich_env() {
  // Unlike PMI_RANK, srun never sets this.
  if (!variable("MPI_LOCALNRANKS")) return std::nullopt;
  if (!variable("PMI_RANK")) fail(errc::bad_input, "PMI_RANK is not set: run mpirun without -pmi-port");
  auto env = read_rank_variables("mpirun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS");
  // No variable identifies the launch, and a query through PMI_FD would break a later MPI_Init. So this uses mpirun's
  // address, which is on the command line of each host's proxy.
  for (const auto& words : ancestor_command_lines()) {
    const auto flag = std::ranges::find(words, "--control-port");
    if (words.end() - flag < 2) continue;
    env.method = rendezvous_method::file;
    env.launch_id = flag[1];
    break;
  }
  return env;
}

inline bool is_interactive_shell(const std::vector<std::string>& words) {
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  return !words.empty() && words.front().ends_with("sh") && std::all_of(words.begin() + 1, words.end(), is_flag);
}

/// True in a batch script that a task has submitted, and in a command typed in the shell of `srun -n4 --pty bash`. Both
/// inherit a task's variables without being tasks, and only the process tree shows it.
inline bool has_inherited_task_variables() {
  std::vector<std::string> child;
  for (const auto& words : ancestor_command_lines()) {
    if (!words.empty() && words.front().starts_with("slurmstepd: ")) {
      return words.front().ends_with(".batch]") || is_interactive_shell(child);
    }
    child = words;
  }
  return false;
}

inline std::optional<launcher_env> read_srun_env() {
  // Higher step IDs are Slurm's own, such as the step that runs the shell of salloc.
  constexpr std::uint32_t last_step = 0xfffffff0;
  const auto step = parse_integer<std::uint32_t>(variable("SLURM_STEP_ID").value_or(""));
  if (!variable("SLURM_STEP_NUM_TASKS") || !variable("SLURM_PROCID") || step > last_step ||
      has_inherited_task_variables()) {
    return std::nullopt;
  }
  auto env = read_rank_variables("srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", nullptr);
  const auto nodes = expand_hostlist(required_variable("SLURM_STEP_NODELIST"));
  if (nodes.size() == 1) env.local_size = env.size;
  // The first task of the first node serves the store, because no task can tell which node has rank 0.
  env.serves_store =
      number_variable("SLURM_NODEID", 0, largest_group) == 0 && number_variable("SLURM_LOCALID", 0, largest_group) == 0;
  if (env.host.empty() && !nodes.empty()) env.host = nodes.front();
  env.method = rendezvous_method::file;
  env.launch_id = joined_variables({"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
  return env;
}

GANGWAY_INLINE std::optional<launcher_env> read_launcher_env() {
  for (const auto read : {read_torchrun_env, read_tf_config_env, read_open_mpi_env, read_mpich_env}) {
    if (auto env = read()) return env;
  }
  return read_srun_env();
}

}  // namespace gangway::detail
