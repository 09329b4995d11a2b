#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// The jobs that have a meaning in TensorFlow's conventions. A cluster may have others.
namespace roles {
inline constexpr const char* chief = "chief";    ///< At most one: a worker that also does the work needed only once.
inline constexpr const char* worker = "worker";  ///< Without a chief, worker 0 acts as the chief.
inline constexpr const char* ps = "ps";          ///< A parameter server, which has no rank.
inline constexpr const char* evaluator = "evaluator";  ///< At most one. It is rank 0 of a group of one.
}  // namespace roles

namespace detail {

/// Whether `text` matches `[A-Za-z][A-Za-z0-9_]*`
bool is_identifier(std::string_view text);

}  // namespace detail

/// A TensorFlow device name such as `/job:worker/replica:0/task:1/device:GPU:0`. Any part may be unspecified.
struct device_name {
  std::optional<std::string> job;
  std::optional<int> replica;
  std::optional<int> task;
  std::optional<std::string> device_type;
  std::optional<int> device_index;

  /// Parts may come in any order, `*` leaves one unspecified, and `/gpu:1` is an old spelling of `/device:GPU:1`.
  static device_name parse(std::string_view text);

  std::string to_string() const;

  friend bool operator==(const device_name&, const device_name&) = default;

 private:
  bool parse_part(std::string_view part);

  /// These return false for a malformed value, and for a part that is given twice.
  static bool set(std::optional<std::string>& field, std::string_view value);
  static bool set(std::optional<int>& field, std::string_view value);
};

/// One process of a cluster: `{"worker", 1}`.
struct task_id {
  std::string job;
  int index = 0;

  /// Parses a name that has a job and a task. The replica must be 0, and a device is ignored.
  static task_id parse(std::string_view text);

  /// `/job:worker/replica:0/task:1`
  std::string name() const;

  friend auto operator<=>(const task_id&, const task_id&) = default;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/task_id.ipp>
#endif
