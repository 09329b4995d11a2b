#pragma once

#include <chrono>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/error.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/launch/detail/remote/slurm_gpus.hpp>

namespace gangway::detail {

GANGWAY_INLINE int gpus_in_gres(std::string_view list) {
  int total = 0;
  for (std::string_view item : words_of(list, ",")) {
    item = item.substr(0, item.find('('));
    if (item.starts_with("gpu:")) total += parse_integer<int>(item.substr(item.rfind(':') + 1)).value_or(0);
  }
  return total;
}

GANGWAY_INLINE std::map<std::string, int> gpus_in_job_details(std::string_view details, const std::string& job) {
  std::map<std::string, int> gpus;
  bool is_ours = false;
  for (const auto line : words_of(details, "\n")) {
    const auto words = words_of(line);
    if (line.starts_with("JobId=")) is_ours = words.front() == "JobId=" + job;
    if (!is_ours || words.empty() || !words.front().starts_with("Nodes=") || !words.back().starts_with("GRES=")) {
      continue;
    }
    const int count = gpus_in_gres(words.back().substr(sizeof "GRES"));
    for (const auto& node : expand_hostlist(words.front().substr(sizeof "Nodes"))) gpus[node] = count;
  }
  return gpus;
}

GANGWAY_INLINE allocated_gpus::allocated_gpus(const std::vector<slurm_component>& parts) {
  if (parts.empty()) return;
  try {
    const command scontrol = slurm_command("scontrol", {"--details", "show", "job", parts.front().job});
    const auto answer = run_command(scontrol, std::chrono::minutes{1});
    for (const slurm_component& part : parts) counts_.merge(gpus_in_job_details(answer.output, part.job));
    if (!answer.status.success()) {
      query_error_ = fmt::format("scontrol {}: {:.200}", answer.status.describe(), trim(answer.errors));
    }
  } catch (const error& thrown) {
    query_error_ = thrown.what();
  }
}

GANGWAY_INLINE int allocated_gpus::on(const std::string& node) {
  if (const std::string cause = std::exchange(query_error_, {}); !cause.empty()) {
    fmt::print(stderr, "gangway: warning: workers may lack some of the job's GPUs, since {}\n", cause);
  }
  return counts_[node];
}

}  // namespace gangway::detail
