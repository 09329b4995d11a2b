#pragma once

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

GANGWAY_INLINE tf_config tf_config::from_json(std::string_view text, std::string source) {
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
    if (!detail::is_identifier(type.text())) type.reject(fmt::format("is not a job name: {:.60}", type.dump()));
    config.task = task_id{type.text(), number};
  }
  if (const auto layer = given("rpc_layer")) config.rpc_layer = layer->text();
  if (const auto master = given("session_master")) config.session_master = master->text();
  return config;
}

GANGWAY_INLINE tf_config tf_config::from_environment() {
  const char* text = std::getenv("TF_CONFIG");
  return text == nullptr ? tf_config{} : from_json(text);
}

GANGWAY_INLINE std::string tf_config::to_json() const {
  detail::json_object config;
  config.add("cluster", detail::json_text{cluster.to_json()});
  if (task) config.add("task", detail::json_object{}.add("type", task->job).add("index", task->index));
  if (!rpc_layer.empty()) config.add("rpc_layer", rpc_layer);
  if (session_master) config.add("session_master", *session_master);
  return config.json;
}

GANGWAY_INLINE std::string tf_config::master() const {
  if (session_master) return *session_master;
  if (!task || cluster.empty() || (cluster.jobs().size() == 1 && cluster.tasks().size() == 1)) return "";
  return (rpc_layer.empty() ? "" : rpc_layer + "://") + cluster.task_address(*task);
}

GANGWAY_INLINE std::optional<int> tf_config::rank() const {
  if (is_alone() || task->job == roles::chief) return 0;
  if (task->job == roles::worker) return count(roles::chief) + task->index;
  return std::nullopt;
}

GANGWAY_INLINE std::optional<task_id> tf_config::leader() const {
  if (is_alone()) return std::nullopt;
  const task_id first{count(roles::chief) > 0 ? roles::chief : roles::worker, 0};
  return cluster.contains(first) ? std::optional{first} : std::nullopt;
}

GANGWAY_INLINE bool tf_config::is_alone() const {
  for (const char* job : {roles::chief, roles::evaluator}) {
    if (count(job) > 1) detail::fail(errc::invalid_argument, "a cluster has at most one {}, not {}", job, count(job));
  }
  if (cluster.empty()) return true;
  if (!task) detail::fail(errc::invalid_argument, "the configuration has a cluster, but no task");
  // The evaluator may be left out of the cluster, because no task connects to it.
  if (!cluster.contains(*task) && *task != task_id{roles::evaluator, 0}) {
    detail::fail(errc::invalid_argument, "task {} is not in the cluster", task->name());
  }
  if (task->job == roles::evaluator) return true;
  if (task->job == roles::worker && !cluster.is_dense(roles::worker)) {
    detail::fail(errc::invalid_argument, "cannot compute ranks from a sparse worker job: list every worker");
  }
  return false;
}

}  // namespace gangway
