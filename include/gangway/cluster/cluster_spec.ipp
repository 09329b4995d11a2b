#pragma once

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

GANGWAY_INLINE cluster_spec::cluster_spec(const dense_jobs& jobs) {
  for (const auto& [job, addresses] : jobs) {
    add_job(job);
    for (int index = 0; const auto& address : addresses) add_task({job, index++}, address);
  }
}

GANGWAY_INLINE cluster_spec::cluster_spec(const sparse_jobs& jobs) {
  for (const auto& [job, addresses] : jobs) {
    add_job(job);
    for (const auto& [index, address] : addresses) add_task({job, index}, address);
  }
}

GANGWAY_INLINE cluster_spec cluster_spec::from_json(std::string_view text, std::string source) {
  return from_json(detail::json_value::parse(text, std::move(source)));
}

GANGWAY_INLINE std::string cluster_spec::to_json() const {
  std::vector<std::string> jobs;
  for (const auto& [job, tasks] : jobs_) {
    const bool dense = is_dense(job);
    std::vector<std::string> entries;
    for (const auto& [index, address] : tasks) {
      entries.push_back((dense ? "" : fmt::format("\"{}\":", index)) + detail::json_string(address));
    }
    jobs.push_back(fmt::format("\"{}\":{}{}{}", job, dense ? '[' : '{', fmt::join(entries, ","), dense ? ']' : '}'));
  }
  return fmt::format("{{{}}}", fmt::join(jobs, ","));
}

GANGWAY_INLINE std::vector<std::string> cluster_spec::jobs() const {
  std::vector<std::string> names;
  names.reserve(jobs_.size());
  for (const auto& job : jobs_) names.push_back(job.first);
  return names;
}

GANGWAY_INLINE std::vector<task_id> cluster_spec::tasks() const {
  std::vector<task_id> all;
  for (const auto& [job, tasks] : jobs_) {
    for (const auto& task : tasks) all.push_back({job, task.first});
  }
  return all;
}

GANGWAY_INLINE std::vector<int> cluster_spec::task_indices(const std::string& job) const {
  std::vector<int> indices;
  for (const auto& task : tasks_of(job)) indices.push_back(task.first);
  return indices;
}

GANGWAY_INLINE const std::string& cluster_spec::task_address(const task_id& task) const {
  if (!contains(task)) detail::fail(errc::out_of_range, "the cluster has no task {}", task.name());
  return tasks_of(task.job).at(task.index);
}

GANGWAY_INLINE std::vector<std::optional<std::string>> cluster_spec::job_tasks(const std::string& job) const {
  std::vector<std::optional<std::string>> addresses(extent(job));
  for (const auto& [index, address] : tasks_of(job)) addresses[index] = address;
  return addresses;
}

GANGWAY_INLINE cluster_spec cluster_spec::from_json(const detail::json_value& jobs) {
  cluster_spec spec;
  for (const auto& [job, tasks] : jobs.members()) {
    if (!detail::is_identifier(job)) tasks.reject(job_name_rule);
    if (!spec.jobs_.try_emplace(job).second) tasks.reject("is given twice");
    if (tasks.is_array()) {
      for (int index = 0; const auto& address : tasks.items()) spec.add_task({job, index++}, address.text());
      continue;
    }
    if (!tasks.is_object()) tasks.reject("should be a list of addresses, or an object from index to address");
    for (const auto& [key, address] : tasks.members()) {
      const int index = detail::parse_integer<int>(key).value_or(-1);
      if (index < 0 || index > highest_index) address.reject(fmt::format("needs an index from 0 to {}", highest_index));
      if (spec.contains({job, index})) address.reject("is given twice");
      spec.add_task({job, index}, address.text());
    }
  }
  return spec;
}

GANGWAY_INLINE void cluster_spec::add_job(const std::string& job) {
  if (!detail::is_identifier(job)) detail::fail(errc::invalid_argument, "{} {}", detail::excerpt(job), job_name_rule);
  jobs_.try_emplace(job);
}

GANGWAY_INLINE void cluster_spec::add_task(const task_id& task, const std::string& address) {
  if (task.index < 0 || task.index > highest_index) {
    detail::fail(errc::invalid_argument, "{} needs an index from 0 to {}", task.name(), highest_index);
  }
  jobs_[task.job][task.index] = address;
}

GANGWAY_INLINE const std::map<int, std::string>& cluster_spec::tasks_of(const std::string& job) const {
  if (!has_job(job)) detail::fail(errc::out_of_range, "the cluster has no job {}", detail::excerpt(job));
  return jobs_.at(job);
}

}  // namespace gangway
