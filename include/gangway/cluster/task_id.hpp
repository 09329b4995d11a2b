#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

/// The jobs that have a meaning in TensorFlow's conventions. A cluster may have others.
namespace roles {
inline constexpr const char* chief = "chief";          ///< At most one: a worker that also does the once-only work.
inline constexpr const char* worker = "worker";        ///< Computes. Without a chief, worker 0 acts as one.
inline constexpr const char* ps = "ps";                ///< Holds parameters, and has no rank.
inline constexpr const char* evaluator = "evaluator";  ///< At most one: a group of its own, and its own chief.
}  // namespace roles

namespace detail {

/// `[A-Za-z][A-Za-z0-9_]*`
bool is_identifier(std::string_view text);

}  // namespace detail

/// A name such as `/job:worker/replica:0/task:1/device:GPU:0`, of which any part may be left open.
struct device_name {
  std::optional<std::string> job;
  std::optional<int> replica;
  std::optional<int> task;
  std::optional<std::string> device_type;
  std::optional<int> device_index;

  /// Parts may come in any order, `*` leaves one open, and `/gpu:1` is an old spelling of `/device:GPU:1`.
  static device_name parse(std::string_view text);

  std::string to_string() const;

  friend bool operator==(const device_name&, const device_name&) = default;

 private:
  bool take(std::string_view part);

  /// False for a malformed value, and for a part given twice.
  static bool set(std::optional<std::string>& field, std::string_view value);
  static bool set(std::optional<int>& field, std::string_view value);
};

/// One process of a cluster: `{"worker", 1}`.
struct task_id {
  std::string job;
  int index = 0;

  /// From a name that gives a job and a task. Clusters have only replica 0; a device is ignored.
  static task_id parse(std::string_view text);

  /// `/job:worker/replica:0/task:1`
  std::string name() const { return device_name{.job = job, .replica = 0, .task = index}.to_string(); }

  friend auto operator<=>(const task_id&, const task_id&) = default;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/task_id.ipp>
#endif
