#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/json/writer.hpp>

namespace gangway {

/// Which tasks a cluster has, and at which addresses, as in TensorFlow. A job is dense if its tasks are 0 to n - 1,
/// and sparse otherwise: a process need not know every peer. Addresses are not checked.
class cluster_spec {
 public:
  using dense_jobs = std::map<std::string, std::vector<std::string>>;
  using sparse_jobs = std::map<std::string, std::map<int, std::string>>;

  cluster_spec() = default;
  cluster_spec(std::initializer_list<dense_jobs::value_type> jobs) : cluster_spec{dense_jobs{jobs}} {}
  explicit cluster_spec(const dense_jobs& jobs) {
    for (const auto& [job, addresses] : jobs) {
      add_job(job);
      for (int index = 0; const auto& address : addresses) add_task({job, index++}, address);
    }
  }
  explicit cluster_spec(const sparse_jobs& jobs) {
    for (const auto& [job, addresses] : jobs) {
      add_job(job);
      for (const auto& [index, address] : addresses) add_task({job, index}, address);
    }
  }

  /// From `{"ps": ["a:2222"], "worker": {"1": "b:2222"}}`. `source` names the text in errors.
  static cluster_spec from_json(std::string_view text, std::string source = "the cluster spec") {
    return from_json(detail::json_value::parse(text, std::move(source)));
  }

  /// Jobs by name and tasks by index. A dense job is a list, however it was given.
  std::string to_json() const {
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

  const sparse_jobs& as_map() const { return jobs_; }

  bool empty() const { return jobs_.empty(); }
  bool has_job(const std::string& job) const { return jobs_.contains(job); }
  bool contains(const task_id& task) const { return has_job(task.job) && tasks_of(task.job).contains(task.index); }

  std::vector<std::string> jobs() const {
    std::vector<std::string> names;
    names.reserve(jobs_.size());
    for (const auto& job : jobs_) names.push_back(job.first);
    return names;
  }

  /// All of them, by job and index.
  std::vector<task_id> tasks() const {
    std::vector<task_id> all;
    for (const auto& [job, tasks] : jobs_) {
      for (const auto& task : tasks) all.push_back({job, task.first});
    }
    return all;
  }

  // For these, an unknown job or task is `errc::out_of_range`.

  int num_tasks(const std::string& job) const { return static_cast<int>(tasks_of(job).size()); }
  bool is_dense(const std::string& job) const { return extent(job) == num_tasks(job); }

  std::vector<int> task_indices(const std::string& job) const {
    std::vector<int> indices;
    for (const auto& task : tasks_of(job)) indices.push_back(task.first);
    return indices;
  }

  const std::string& task_address(const task_id& task) const {
    if (!contains(task)) detail::fail(errc::out_of_range, "the cluster has no task {}", task.name());
    return tasks_of(task.job).at(task.index);
  }

  /// Addresses by index, with nothing in the gaps of a sparse job.
  std::vector<std::optional<std::string>> job_tasks(const std::string& job) const {
    std::vector<std::optional<std::string>> addresses(extent(job));
    for (const auto& [index, address] : tasks_of(job)) addresses[index] = address;
    return addresses;
  }

  friend bool operator==(const cluster_spec&, const cluster_spec&) = default;

 private:
  friend struct tf_config;

  static constexpr int highest_index = (1 << 20) - 1;
  static constexpr std::string_view job_name_rule = "is not a job name: a letter, then letters, digits and _";

  static cluster_spec from_json(const detail::json_value& jobs) {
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
        if (index < 0 || index > highest_index)
          address.reject(fmt::format("needs an index from 0 to {}", highest_index));
        if (spec.contains({job, index})) address.reject("is given twice");
        spec.add_task({job, index}, address.text());
      }
    }
    return spec;
  }

  void add_job(const std::string& job) {
    if (!detail::is_identifier(job)) detail::fail(errc::invalid_argument, "{} {}", detail::excerpt(job), job_name_rule);
    jobs_.try_emplace(job);
  }

  void add_task(const task_id& task, const std::string& address) {
    if (task.index < 0 || task.index > highest_index) {
      detail::fail(errc::invalid_argument, "{} needs an index from 0 to {}", task.name(), highest_index);
    }
    jobs_[task.job][task.index] = address;
  }

  const std::map<int, std::string>& tasks_of(const std::string& job) const {
    if (!has_job(job)) detail::fail(errc::out_of_range, "the cluster has no job {}", detail::excerpt(job));
    return jobs_.at(job);
  }

  /// The highest index, plus one.
  int extent(const std::string& job) const { return tasks_of(job).empty() ? 0 : tasks_of(job).rbegin()->first + 1; }

  sparse_jobs jobs_;
};

}  // namespace gangway
