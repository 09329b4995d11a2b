#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/writer.hpp>

namespace gangway {

/// What the `TF_CONFIG` variable holds: a cluster, and which of its tasks this process is.
struct tf_config {
  cluster_spec cluster;
  std::optional<task_id> task;
  std::string rpc_layer;
  std::optional<std::string> session_master;

  /// Unknown keys are ignored. The roles are checked only when asked about, so a caller may first change `task`.
  static tf_config from_json(std::string_view text, std::string source = "TF_CONFIG");

  /// Reads the variable as it is now. Unset means no cluster and no task; set but empty is an error.
  static tf_config from_environment();

  std::string to_json() const;

  /// The address at which a TensorFlow session would reach this task; empty if it is alone.
  std::string master() const;

  // The chief and the workers compute together, and the evaluator alone. So does a process with no cluster. These
  // throw `errc::invalid_argument` for a second chief or evaluator, or a task that is not in the cluster.

  int world_size() const { return is_alone() ? 1 : count(roles::chief) + count(roles::worker); }

  /// Nothing for a task that is none of chief, worker and evaluator.
  std::optional<int> rank() const;

  bool is_chief() const { return rank() == 0; }

  /// Who leads this task's collectives: the chief, else worker 0. Nobody leads a task that is alone.
  std::optional<task_id> leader() const;

 private:
  int count(const std::string& job) const { return cluster.has_job(job) ? cluster.num_tasks(job) : 0; }

  bool is_alone() const;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/tf_config.ipp>
#endif
