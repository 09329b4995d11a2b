#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway {

/// The contents of TensorFlow's `TF_CONFIG` variable: a cluster, and this process's task in it.
struct tf_config {
  cluster_spec cluster;
  std::optional<task_id> task;
  std::string rpc_layer;
  std::optional<std::string> session_master;

  /// Unknown keys are ignored. Roles are validated only by `rank` and the like, so a caller may change `task` first.
  static tf_config from_json(std::string_view text, std::string source = "TF_CONFIG");

  /// An unset variable means no cluster and no task. An empty one is an error.
  static tf_config from_environment();

  std::string to_json() const;

  /// The address at which a TensorFlow session would reach this task; empty for a single task.
  std::string master() const;

  // The chief and the workers form one group. The evaluator, or a process with no cluster, is a group of one. These
  // throw `errc::invalid_argument` for a second chief or evaluator, or for a task that is not in the cluster.

  int world_size() const { return is_alone() ? 1 : count(roles::chief) + count(roles::worker); }

  /// Nothing unless the task is a chief, a worker or an evaluator.
  std::optional<int> rank() const;

  bool is_chief() const { return rank() == 0; }

  /// The collective leader: the chief, or else worker 0. Nothing for the evaluator, or without a cluster.
  std::optional<task_id> leader() const;

 private:
  int count(const std::string& job) const { return cluster.has_job(job) ? cluster.num_tasks(job) : 0; }

  bool is_alone() const;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/tf_config.ipp>
#endif
