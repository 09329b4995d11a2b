#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>

/// How many GPUs a Slurm job has on each node, which no variable says. A step has to ask for just that many: left to
/// itself it inherits the job's request, and so gets one task's GPUs, or none, or fails for want of the job's total.
namespace gangway::detail {

/// From a list such as `gpu:a100:2(IDX:0,3),gpu:1(IDX:1),nic:1(CNT:1)`.
inline int gpus_in_gres(std::string_view list) {
  int total = 0;
  for (std::string_view item : words_of(list, ",")) {
    item = item.substr(0, item.find('('));
    if (item.starts_with("gpu:")) total += parse_integer<int>(item.substr(item.rfind(':') + 1)).value_or(0);
  }
  return total;
}

/// From what `scontrol --details show job` prints. For the last job of an array, that describes the whole array.
inline std::map<std::string, int> gpus_in_job_details(std::string_view details, const std::string& job) {
  std::map<std::string, int> gpus;
  bool is_ours = false;
  for (const auto line : words_of(details, "\n")) {
    const auto words = words_of(line);
    if (line.starts_with("JobId=")) is_ours = words.front() == "JobId=" + job;
    if (!is_ours || words.empty() || !words.front().starts_with("Nodes=") || !words.back().starts_with("GRES="))
      continue;
    const int count = gpus_in_gres(words.back().substr(sizeof "GRES"));
    for (const auto& node : expand_hostlist(words.front().substr(sizeof "Nodes"))) gpus[node] = count;
  }
  return gpus;
}

/// Asks Slurm once, when it is made, so that no driver waits for a busy controller.
class allocated_gpus {
 public:
  /// Without a job, there are none.
  explicit allocated_gpus(const std::optional<std::string>& job) {
    if (!job) return;
    try {
      const command scontrol{.program = "scontrol", .arguments = {"--details", "show", "job", *job}};
      const auto answer = run_command(scontrol, std::chrono::minutes{1});
      counts_ = gpus_in_job_details(answer.output, *job);
      if (!answer.status.success())
        problem_ = fmt::format("scontrol {}: {:.200}", answer.status.describe(), trim(answer.errors));
    } catch (const error& thrown) {
      problem_ = thrown.what();
    }
  }

  /// If Slurm did not tell, that is 0, and the first call warns: many steps do well without the number.
  int on(const std::string& node) {
    if (const std::string problem = std::exchange(problem_, {}); !problem.empty()) {
      fmt::print(stderr, "gangway: warning: workers may lack some of the job's GPUs, since {}\n", problem);
    }
    return counts_[node];
  }

 private:
  std::map<std::string, int> counts_;
  std::string problem_;
};

}  // namespace gangway::detail
