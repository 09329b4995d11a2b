#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/detail/config.hpp>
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
  explicit cluster_spec(const dense_jobs& jobs);
  explicit cluster_spec(const sparse_jobs& jobs);

  /// From `{"ps": ["a:2222"], "worker": {"1": "b:2222"}}`. `source` names the text in errors.
  static cluster_spec from_json(std::string_view text, std::string source = "the cluster spec");

  /// Jobs by name and tasks by index. A dense job is a list, however it was given.
  std::string to_json() const;

  const sparse_jobs& as_map() const { return jobs_; }

  bool empty() const { return jobs_.empty(); }
  bool has_job(const std::string& job) const { return jobs_.contains(job); }
  bool contains(const task_id& task) const { return has_job(task.job) && tasks_of(task.job).contains(task.index); }

  std::vector<std::string> jobs() const;

  /// All of them, by job and index.
  std::vector<task_id> tasks() const;

  // For these, an unknown job or task is `errc::out_of_range`.

  int num_tasks(const std::string& job) const { return static_cast<int>(tasks_of(job).size()); }
  bool is_dense(const std::string& job) const { return extent(job) == num_tasks(job); }

  std::vector<int> task_indices(const std::string& job) const;

  const std::string& task_address(const task_id& task) const;

  /// Addresses by index, with nothing in the gaps of a sparse job.
  std::vector<std::optional<std::string>> job_tasks(const std::string& job) const;

  friend bool operator==(const cluster_spec&, const cluster_spec&) = default;

 private:
  friend struct tf_config;

  static constexpr int highest_index = (1 << 20) - 1;
  static constexpr std::string_view job_name_rule = "is not a job name: a letter, then letters, digits and _";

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
