#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/os/environment.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string slurm_component::value_of(const std::string& name) const {
  return variable((het_group ? fmt::format("{}_HET_GROUP_{}", name, *het_group) : name).c_str()).value_or("");
}

GANGWAY_INLINE std::vector<slurm_component> slurm_components() {
  const auto describe = [](std::optional<int> het_group) {
    slurm_component part{het_group};
    part.job = part.value_of("SLURM_JOB_ID");
    part.nodes = expand_hostlist(part.value_of("SLURM_JOB_NODELIST"));
    return part;
  };
  if (!variable("SLURM_JOB_ID")) return {};
  // In a heterogeneous job the plain variables describe only the first component, and salloc leaves them out.
  std::vector<slurm_component> parts;
  for (auto next = describe(0); !next.nodes.empty(); next = describe(*next.het_group + 1)) parts.push_back(next);
  // A job that was submitted from a heterogeneous one inherits its variables.
  if (!parts.empty() && parts.front().job == variable("SLURM_JOB_ID")) return parts;
  auto whole = describe(std::nullopt);
  if (whole.nodes.empty()) return {};
  return {std::move(whole)};
}

GANGWAY_INLINE std::map<std::string, std::string> slurm_option_variables() {
  constexpr std::array<std::string_view, 5> prefixes{"SLURM_", "SLURMD_", "SRUN_", "SQUEUE_", "SCONTROL_"};
  // The last four choose the container, the plug-ins' options and the network, which our steps need as any other does.
  constexpr std::array<std::string_view, 11> kept{
      "SLURM_CONF",     "SLURM_CLUSTERS", "SLURM_WORKING_CLUSTER", "SLURM_JWT",
      "SLURM_SACK_",    "SLURM_JOB_ID=",  "SLURM_NODE_ALIASES=",   "SLURM_CONTAINER",
      "SRUN_CONTAINER", "SLURM_SPANK_",   "SLURM_NETWORK="};
  std::map<std::string, std::string> found;
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto begins = [&](std::string_view prefix) { return text.starts_with(prefix); };
    if (std::ranges::none_of(prefixes, begins) || std::ranges::any_of(kept, begins)) continue;
    found.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return found;
}

GANGWAY_INLINE command slurm_command(std::string program, std::vector<std::string> arguments) {
  command made{.program = std::move(program), .arguments = std::move(arguments)};
  for (const auto& [name, value] : slurm_option_variables()) made.environment[name] = std::nullopt;
  return made;
}

}  // namespace gangway::detail
