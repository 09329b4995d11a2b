#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/discovery/detail/host_text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

struct slurm_options {
  std::optional<int> slots;                     ///< For every node, in place of its number of tasks.
  duration refresh = std::chrono::seconds{10};  ///< Between runs of `squeue`, each of which loads Slurm's controller.
};

/// The nodes of a Slurm allocation, or of a list in Slurm's notation.
class slurm {
 public:
  slurm() : slurm{slurm_options{}} {}

  /// The allocation that this process is in, with a slot for each task. A node that leaves it is no longer listed.
  explicit slurm(const slurm_options& options);

  /// A list such as `gpu[01-04,7]`, which never changes. A host has `slots`, or else a slot for each mention.
  explicit slurm(std::string_view nodelist, std::optional<int> slots = std::nullopt);

  host_list discover(deadline until, const std::stop_token& cancel = {});

 private:
  static constexpr std::chrono::seconds longest_query{10};

  static std::vector<int> task_counts(std::size_t nodes);

  std::set<std::string> ask_for_nodes(deadline until, const std::stop_token& cancel) const;

  host_list hosts_;
  std::optional<std::string> job_;
  duration refresh_{};
  std::optional<deadline> next_look_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/slurm.ipp>
#endif
