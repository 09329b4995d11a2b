#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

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
inline bool is_identifier(std::string_view text) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return !text.empty() && allowed.find(text.front()) < allowed.find('0') &&
         text.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace detail

/// A name such as `/job:worker/replica:0/task:1/device:GPU:0`, of which any part may be left open.
struct device_name {
  std::optional<std::string> job;
  std::optional<int> replica;
  std::optional<int> task;
  std::optional<std::string> device_type;
  std::optional<int> device_index;

  /// Parts may come in any order, `*` leaves one open, and `/gpu:1` is an old spelling of `/device:GPU:1`.
  static device_name parse(std::string_view text) {
    device_name name;
    bool valid = text.empty() || (text.front() == '/' && text.find("//") == std::string_view::npos);
    for (const auto part : detail::words_of(text, "/")) valid = valid && name.take(part);
    if (!valid) {
      detail::fail(errc::invalid_argument, "{} is not a name such as /job:worker/replica:0/task:0",
                   detail::excerpt(text));
    }
    return name;
  }

  std::string to_string() const {
    std::string text;
    if (job) text += "/job:" + *job;
    if (replica) text += fmt::format("/replica:{}", *replica);
    if (task) text += fmt::format("/task:{}", *task);
    if (device_type || device_index) {
      text +=
          fmt::format("/device:{}:{}", device_type.value_or("*"), device_index ? std::to_string(*device_index) : "*");
    }
    return text;
  }

  friend bool operator==(const device_name&, const device_name&) = default;

 private:
  bool take(std::string_view part) {
    const auto colon = part.find(':');
    if (colon == std::string_view::npos) return false;
    const auto key = part.substr(0, colon);
    const auto value = part.substr(colon + 1);
    if (key == "job") return set(job, value);
    if (key == "replica") return set(replica, value);
    if (key == "task") return set(task, value);
    if (key == "cpu" || key == "CPU") return set(device_type, "CPU") && set(device_index, value);
    if (key == "gpu" || key == "GPU") return set(device_type, "GPU") && set(device_index, value);
    const auto second = value.find(':');
    return key == "device" && set(device_type, value.substr(0, second)) &&
           (second == std::string_view::npos || set(device_index, value.substr(second + 1)));
  }

  /// False for a malformed value, and for a part given twice.
  static bool set(std::optional<std::string>& field, std::string_view value) {
    if (field || value == "*") return !field;
    field = value;
    return detail::is_identifier(value);
  }
  static bool set(std::optional<int>& field, std::string_view value) {
    if (field || value == "*") return !field;
    field = detail::parse_integer<int>(value);
    return field && !value.starts_with('-');
  }
};

/// One process of a cluster: `{"worker", 1}`.
struct task_id {
  std::string job;
  int index = 0;

  /// From a name that gives a job and a task. Clusters have only replica 0; a device is ignored.
  static task_id parse(std::string_view text) {
    const auto name = device_name::parse(text);
    if (!name.job || !name.task || name.replica.value_or(0) != 0) {
      detail::fail(errc::invalid_argument, "{} does not name one task of replica 0", detail::excerpt(text));
    }
    return {*name.job, *name.task};
  }

  /// `/job:worker/replica:0/task:1`
  std::string name() const { return device_name{.job = job, .replica = 0, .task = index}.to_string(); }

  friend auto operator<=>(const task_id&, const task_id&) = default;
};

}  // namespace gangway
