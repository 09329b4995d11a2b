#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/event_json.hpp>
#include <gangway/launch/detail/foreground/job_registry.hpp>
#include <gangway/launch/running_jobs.hpp>

namespace gangway::detail {

inline void collect_jobs_of(pid_t pid, std::vector<running_job>& jobs) {
  namespace fs = std::filesystem;
  const fs::path folder = fmt::format("/proc/{}/fd", pid);
  // Check the owner, because root can read every user's descriptors.
  if (struct stat status{}; ::stat(folder.c_str(), &status) != 0 || status.st_uid != ::geteuid()) return;
  std::error_code exited;
  for (fs::directory_iterator entry{folder, exited}; entry != end(entry); entry.increment(exited)) {
    if (fs::read_symlink(entry->path(), exited).native() != job_registry::link_target) continue;
    std::ifstream file{entry->path()};
    std::string address, key;
    if (!std::getline(file, address) || !std::getline(file, key)) continue;
    jobs.push_back({address, secret{key}, pid, fmt::to_string(fmt::join(command_line_of(std::to_string(pid)), " "))});
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::vector<running_job> find_running_jobs(std::optional<int> pid) {
  std::vector<pid_t> processes = pid ? std::vector<pid_t>{*pid} : detail::all_processes();
  std::ranges::sort(processes);
  std::vector<running_job> jobs;
  for (const pid_t each : processes) detail::collect_jobs_of(each, jobs);
  // Under etcd and Kubernetes every host's command lists the job, and several may be on this machine.
  std::set<std::string> seen;
  std::erase_if(jobs, [&](const running_job& each) { return !seen.insert(each.address + each.key.reveal()).second; });
  return jobs;
}

GANGWAY_INLINE std::string to_json(const running_job& job, const job_status& status) {
  using detail::json_text;
  const auto worker_json = [](const worker_status& each) {
    detail::json_object object;
    object.add("role", each.role).add("rank", each.rank).add("host", each.host).add("pid", each.pid);
    object.add("state", each.state).add("generation", each.generation).add("commits", each.commits);
    const auto decimal = [](double number) { return json_text{fmt::format("{:.3f}", number)}; };
    const json_text unknown{"null"};
    const auto& usage = each.usage;
    object.add("silence", decimal(detail::in_seconds(each.silence))).add("id", each.id);
    object.add("last_output", each.last_output);
    object.add("output_age", each.output_age ? decimal(detail::in_seconds(*each.output_age)) : unknown);
    object.add("cpu_seconds", usage ? decimal(detail::in_seconds(usage->cpu_time)) : unknown);
    object.add("cpus", usage ? decimal(usage->cpus) : unknown);
    return object.add("memory_bytes", usage ? json_text{std::to_string(usage->memory_bytes)} : unknown);
  };
  const auto event_json = [](const event& each) { return json_text{to_json(each)}; };
  detail::json_object document;
  document.add("pid", json_text{job.pid ? std::to_string(*job.pid) : "null"});
  document.add("address", job.address).add("command", job.command_line).add("resets", status.resets);
  document.add("lost_workers", status.lost_workers);
  document.add("workers", detail::json_array(status.workers, worker_json));
  return document.add("events", detail::json_array(status.recent_events, event_json)).json;
}

}  // namespace gangway
