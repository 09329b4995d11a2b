#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

struct slurm_options {
  std::optional<int> slots;                     ///< For every node, instead of its number of tasks.
  duration refresh = std::chrono::seconds{10};  ///< Between runs of `squeue`, each of which loads Slurm's controller.
  /// Applies if `slots` is unset: an allocation with fewer tasks than this gets this many slots, divided evenly among
  /// its nodes and rounded up. One task may have many cores.
  int min_total_slots = 0;
};

/// The nodes of a Slurm allocation, or of a list in Slurm's notation.
class slurm {
 public:
  slurm() : slurm{slurm_options{}} {}

  /// The allocation that this process is in, with a slot for each task, in all components if it is heterogeneous. A
  /// node that leaves it is no longer listed.
  explicit slurm(const slurm_options& options);

  /// A list such as `gpu[01-04,7]`, which never changes. A host has `slots`, or else one slot for each mention.
  explicit slurm(std::string_view nodelist, std::optional<int> slots = std::nullopt);

  /// Whether this process runs in an allocation: `SLURM_JOB_ID` is set, and the job's variables name a node.
  static bool in_allocation();

  host_list discover(deadline until, const std::stop_token& cancel = {});

 private:
  std::set<std::string> query_nodes(deadline until, const std::stop_token& cancel) const;

  host_list hosts_;
  std::vector<std::string> jobs_;  ///< The ID of each component. Empty for a fixed list.
  duration refresh_{};
  std::optional<deadline> next_query_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/slurm.ipp>
#endif
