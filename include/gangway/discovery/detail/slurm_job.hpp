// The Slurm allocation that this process is in, as its variables describe it, and how to run Slurm's programs there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// An ordinary allocation, or one component of a heterogeneous one, which Slurm keeps as a job of its own.
struct slurm_component {
  std::optional<int> het_group;
  std::string job;
  std::vector<std::string> nodes;  ///< When this process started.

  /// This component's value of a variable such as "SLURM_TASKS_PER_NODE". Empty if it is unset.
  std::string value_of(const std::string& name) const;
};

/// None outside an allocation.
std::vector<slurm_component> slurm_components();

/// The variables that Slurm's programs may read as options, such as `SLURM_GPU_BIND`, `SRUN_INPUT` or `SQUEUE_USERS`.
/// They describe the user's own tasks and queries. Each release adds some, so these are all that have such a prefix,
/// but for the few that say how to reach the cluster and the job.
std::map<std::string, std::string> slurm_option_variables();

/// Runs srun, squeue or scontrol without those variables.
command slurm_command(std::string program, std::vector<std::string> arguments);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/slurm_job.ipp>
#endif
