#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/core/detail/json/writer.hpp>

namespace gangway {

/// What the `TF_CONFIG` variable holds: a cluster, and which of its tasks this process is.
struct tf_config {
  cluster_spec cluster;
  std::optional<task_id> task;
  std::string rpc_layer;
  std::optional<std::string> session_master;

  /// Unknown keys are ignored. The roles are checked only when asked about, so a caller may first change `task`.
  static tf_config from_json(std::string_view text, std::string source = "TF_CONFIG") {
    const auto document = detail::json_value::parse(text, std::move(source));
    const auto given = [&](std::string_view key) {
      auto value = document.find(key);
      return value && !value->is_null() ? value : std::nullopt;
    };
    tf_config config;
    if (const auto jobs = given("cluster")) config.cluster = cluster_spec::from_json(*jobs);
    if (const auto own = given("task"); own && (own->find("type") || own->find("index"))) {
      const auto index = (*own)["index"];
      const int number =
          detail::parse_integer<int>(detail::trim(index.is_text() ? index.text() : index.dump())).value_or(-1);
      if (number < 0) index.reject(fmt::format("should be a task's index, but is {:.60}", index.dump()));
      const auto type = (*own)["type"];
      if (!detail::is_identifier(type.text())) type.reject(fmt::format("is no job name: {:.60}", type.dump()));
      config.task = task_id{type.text(), number};
    }
    if (const auto layer = given("rpc_layer")) config.rpc_layer = layer->text();
    if (const auto master = given("session_master")) config.session_master = master->text();
    return config;
  }

  /// Reads the variable as it is now. Unset means no cluster and no task; set but empty is an error.
  static tf_config from_environment() {
    const char* text = std::getenv("TF_CONFIG");
    return text == nullptr ? tf_config{} : from_json(text);
  }

  std::string to_json() const {
    detail::json_object config;
    config.add("cluster", detail::json_text{cluster.to_json()});
    if (task) config.add("task", detail::json_object{}.add("type", task->job).add("index", task->index));
    if (!rpc_layer.empty()) config.add("rpc_layer", rpc_layer);
    if (session_master) config.add("session_master", *session_master);
    return config.json;
  }

  /// The address at which a TensorFlow session would reach this task; empty if it is alone.
  std::string master() const {
    if (session_master) return *session_master;
    if (!task || cluster.empty() || (cluster.jobs().size() == 1 && cluster.tasks().size() == 1)) return "";
    return (rpc_layer.empty() ? "" : rpc_layer + "://") + cluster.task_address(*task);
  }

  // The chief and the workers compute together, and the evaluator alone. So does a process with no cluster. These
  // throw `errc::invalid_argument` for a second chief or evaluator, or a task that is not in the cluster.

  int world_size() const { return is_alone() ? 1 : count(roles::chief) + count(roles::worker); }

  /// Nothing for a task that is none of chief, worker and evaluator.
  std::optional<int> rank() const {
    if (is_alone() || task->job == roles::chief) return 0;
    if (task->job == roles::worker) return count(roles::chief) + task->index;
    return std::nullopt;
  }

  bool is_chief() const { return rank() == 0; }

  /// Who leads this task's collectives: the chief, else worker 0. Nobody leads a task that is alone.
  std::optional<task_id> leader() const {
    if (is_alone()) return std::nullopt;
    const task_id first{count(roles::chief) > 0 ? roles::chief : roles::worker, 0};
    return cluster.contains(first) ? std::optional{first} : std::nullopt;
  }

 private:
  int count(const std::string& job) const { return cluster.has_job(job) ? cluster.num_tasks(job) : 0; }

  bool is_alone() const {
    for (const char* job : {roles::chief, roles::evaluator}) {
      if (count(job) > 1) detail::fail(errc::invalid_argument, "a cluster has at most one {}, not {}", job, count(job));
    }
    if (cluster.empty()) return true;
    if (!task) detail::fail(errc::invalid_argument, "the configuration has a cluster, but no task");
    // The evaluator may be left out of the cluster, since nobody connects to it.
    if (!cluster.contains(*task) && *task != task_id{roles::evaluator, 0}) {
      detail::fail(errc::invalid_argument, "{} is not in its own cluster", task->name());
    }
    if (task->job == roles::evaluator) return true;
    if (task->job == roles::worker && !cluster.is_dense(roles::worker)) {
      detail::fail(errc::invalid_argument, "ranks need all the workers, but the worker job is sparse");
    }
    return false;
  }
};

}  // namespace gangway
