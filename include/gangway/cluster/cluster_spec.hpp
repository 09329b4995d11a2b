#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {
namespace detail {
class json_value;
}  // namespace detail

/// A cluster's jobs, their tasks and each task's address, like TensorFlow's `ClusterSpec`. A job is dense if its tasks
/// are 0 to n - 1, and sparse otherwise, for a process that need not know every peer. Addresses are not validated.
class cluster_spec {
 public:
  using dense_jobs = std::map<std::string, std::vector<std::string>>;
  using sparse_jobs = std::map<std::string, std::map<int, std::string>>;

  cluster_spec() = default;
  cluster_spec(std::initializer_list<dense_jobs::value_type> jobs) : cluster_spec{dense_jobs{jobs}} {}
  explicit cluster_spec(const dense_jobs& jobs);
  explicit cluster_spec(const sparse_jobs& jobs);

  /// Parses `{"ps": ["a:2222"], "worker": {"1": "b:2222"}}`. `source` names the text in errors.
  static cluster_spec from_json(std::string_view text, std::string source = "the cluster spec");

  /// Jobs are sorted by name and tasks by index. A dense job is always written as a list.
  std::string to_json() const;

  const sparse_jobs& as_map() const { return jobs_; }

  bool empty() const { return jobs_.empty(); }
  bool has_job(const std::string& job) const { return jobs_.contains(job); }
  bool contains(const task_id& task) const { return has_job(task.job) && tasks_of(task.job).contains(task.index); }

  std::vector<std::string> jobs() const;

  /// All tasks, sorted by job and index.
  std::vector<task_id> tasks() const;

  // These throw `errc::out_of_range` for an unknown job or task.

  int num_tasks(const std::string& job) const { return static_cast<int>(tasks_of(job).size()); }
  bool is_dense(const std::string& job) const { return extent(job) == num_tasks(job); }

  std::vector<int> task_indices(const std::string& job) const;

  const std::string& task_address(const task_id& task) const;

  /// Addresses by index, with `std::nullopt` in the gaps of a sparse job.
  std::vector<std::optional<std::string>> job_tasks(const std::string& job) const;

  friend bool operator==(const cluster_spec&, const cluster_spec&) = default;

 private:
  friend struct tf_config;

  static constexpr int highest_index = (1 << 20) - 1;
  static constexpr std::string_view job_name_rule = "is not a job name: use a letter followed by letters, digits and _";

  static cluster_spec from_json(const detail::json_value& jobs);

  void add_job(const std::string& job);

  void add_task(const task_id& task, const std::string& address);

  const std::map<int, std::string>& tasks_of(const std::string& job) const;

  /// The highest index, plus one.
  int extent(const std::string& job) const { return tasks_of(job).empty() ? 0 : tasks_of(job).rbegin()->first + 1; }

  sparse_jobs jobs_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/cluster_spec.ipp>
#endif
