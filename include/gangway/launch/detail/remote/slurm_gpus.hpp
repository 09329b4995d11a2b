#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>

/// How many GPUs a Slurm job has on each node, which no variable says. A step has to ask for just that many: left to
/// itself it inherits the job's request, and so gets one task's GPUs, or none, or fails for want of the job's total.
namespace gangway::detail {

/// From a list such as `gpu:a100:2(IDX:0,3),gpu:1(IDX:1),nic:1(CNT:1)`.
int gpus_in_gres(std::string_view list);

/// From what `scontrol --details show job` prints. For the last job of an array, that describes the whole array.
std::map<std::string, int> gpus_in_job_details(std::string_view details, const std::string& job);

/// Asks Slurm once, when it is made, so that no driver waits for a busy controller.
class allocated_gpus {
 public:
  /// Without a job, there are none.
  explicit allocated_gpus(const std::optional<std::string>& job);

  /// If Slurm did not tell, that is 0, and the first call warns: many steps do well without the number.
  int on(const std::string& node);

 private:
  std::map<std::string, int> counts_;
  std::string problem_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/slurm_gpus.ipp>
#endif
