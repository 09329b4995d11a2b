// How many GPUs a Slurm job has on each node, which no environment variable gives. An agent's step must ask for exactly
// that many. Otherwise it inherits the job's request, and gets one task's GPUs, or none, or fails because the node does
// not have the job's total.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>

namespace gangway::detail {

/// Counts the GPUs in a GRES list such as `gpu:a100:2(IDX:0,3),gpu:1(IDX:1),nic:1(CNT:1)`.
int gpus_in_gres(std::string_view list);

/// GPUs by node, from the output of `scontrol --details show job`. Other jobs in the output are skipped: for the last
/// job of an array, scontrol lists the whole array.
std::map<std::string, int> gpus_in_job_details(std::string_view details, const std::string& job);

/// Queries Slurm once, in the constructor, so that the running driver never waits for a busy controller.
class allocated_gpus {
 public:
  /// Without components, every count is 0.
  explicit allocated_gpus(const std::vector<slurm_component>& parts);

  /// If the query failed, returns 0 and warns on the first call. Many steps work without the count.
  int on(const std::string& node);

 private:
  std::map<std::string, int> counts_;
  std::string query_error_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/slurm_gpus.ipp>
#endif
