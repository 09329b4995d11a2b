#pragma once

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

GANGWAY_INLINE launcher_env place_in(std::string launcher, const char* rank, const char* size, const char* local_size) {
  launcher_env place{.launcher = std::move(launcher), .size = number_variable(size, 1, largest_group)};
  place.rank = number_variable(rank, 0, place.size - 1);
  place.serves = place.rank == 0;
  if (local_size != nullptr && variable(local_size)) place.local_size = number_variable(local_size, 1, largest_group);
  place.host = variable("MASTER_ADDR").value_or("");
  if (variable("MASTER_PORT")) place.port = static_cast<std::uint16_t>(number_variable("MASTER_PORT", 1, 65535));
  return place;
}

inline std::string joined_variables(std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) text += variable(name).value_or("") + ' ';
  return text;
}

inline std::optional<launcher_env> place_from_torchrun() {
  if (!variable("RANK") || !variable("WORLD_SIZE")) return std::nullopt;
  auto place = place_in("RANK and WORLD_SIZE", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE");
  if (variable("TORCHELASTIC_USE_AGENT_STORE") == "True") {
    place.way = meeting_by::agent_store;
    // Not the count of restarts, on which torchrun's agents may disagree.
    place.launch = joined_variables({"TORCHELASTIC_RUN_ID", "MASTER_PORT"});
  }
  return place;
}

inline std::optional<launcher_env> place_from_tf_config() {
  if (!variable("TF_CONFIG")) return std::nullopt;
  const auto config = tf_config::from_environment();
  if (config.cluster.empty()) return std::nullopt;
  const auto rank = config.rank();
  if (!rank) {
    fail(errc::bad_input, "TF_CONFIG makes this {}, but only the chief and the workers have ranks",
         config.task->name());
  }
  launcher_env place{.launcher = "TF_CONFIG", .rank = *rank, .size = config.world_size(), .serves = *rank == 0};
  if (const auto leader = config.leader()) {
    const std::string& text = config.cluster.task_address(*leader);
    const auto address = parse_host_and_port(text);
    if (!address || address->port.value_or(0) == 0) {
      fail(errc::bad_input, "TF_CONFIG puts {} at {}, which is not HOST:PORT", leader->name(), excerpt(text));
    }
    place.host = address->host;
    place.port = *address->port;
  }
  return place;
}

inline std::optional<launcher_env> place_from_open_mpi() {
  if (!variable("OMPI_COMM_WORLD_RANK")) return std::nullopt;
  auto place = place_in("mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE");
  if (variable("PMIX_NAMESPACE")) {
    place.way = meeting_by::file;
    // Open MPI 4's namespaces differ in only 16 bits, but it also gives each launch a random key.
    place.launch = joined_variables({"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"});
  }
  return place;
}

inline std::optional<launcher_env> place_from_mpich() {
  // Unlike PMI_RANK, srun never sets this.
  if (!variable("MPI_LOCALNRANKS")) return std::nullopt;
  if (!variable("PMI_RANK")) fail(errc::bad_input, "PMI_RANK is not set: run mpirun without -pmi-port");
  auto place = place_in("mpirun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS");
  // No variable names the launch, and asking through PMI_FD would spoil it for MPI_Init. But each host's proxy has
  // mpirun's address on its command line.
  for (const auto& words : ancestors()) {
    const auto flag = std::ranges::find(words, "--control-port");
    if (words.end() - flag < 2) continue;
    place.way = meeting_by::file;
    place.launch = flag[1];
    break;
  }
  return place;
}

inline bool is_interactive_shell(const std::vector<std::string>& words) {
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  return !words.empty() && words.front().ends_with("sh") && std::all_of(words.begin() + 1, words.end(), is_flag);
}

/// A batch script that a task has submitted inherits all of that task's variables, and so does what is typed in the
/// shell of `srun -n4 --pty bash`. Only their ancestors give them away.
inline bool only_looks_like_a_task() {
  std::vector<std::string> below;
  for (const auto& words : ancestors()) {
    if (!words.empty() && words.front().starts_with("slurmstepd: ")) {
      return words.front().ends_with(".batch]") || is_interactive_shell(below);
    }
    below = words;
  }
  return false;
}

inline std::optional<launcher_env> place_from_srun() {
  // Steps with higher numbers are Slurm's own, such as the one that holds the shell of salloc.
  constexpr std::uint32_t last_step = 0xfffffff0;
  const auto step = parse_integer<std::uint32_t>(variable("SLURM_STEP_ID").value_or(""));
  if (!variable("SLURM_STEP_NUM_TASKS") || !variable("SLURM_PROCID") || step > last_step || only_looks_like_a_task()) {
    return std::nullopt;
  }
  auto place = place_in("srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", nullptr);
  const auto nodes = expand_hostlist(required_variable("SLURM_STEP_NODELIST"));
  if (nodes.size() == 1) place.local_size = place.size;
  // Rank 0 may be on any node, and the other tasks cannot tell which.
  place.serves =
      number_variable("SLURM_NODEID", 0, largest_group) == 0 && number_variable("SLURM_LOCALID", 0, largest_group) == 0;
  if (place.host.empty() && !nodes.empty()) place.host = nodes.front();
  place.way = meeting_by::file;
  place.launch = joined_variables({"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
  return place;
}

GANGWAY_INLINE std::optional<launcher_env> detect_launcher() {
  for (const auto read : {place_from_torchrun, place_from_tf_config, place_from_open_mpi, place_from_mpich}) {
    if (auto place = read()) return place;
  }
  return place_from_srun();
}

}  // namespace gangway::detail
