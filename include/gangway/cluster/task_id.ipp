#pragma once

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool is_identifier(std::string_view text) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return !text.empty() && allowed.find(text.front()) < allowed.find('0') &&
         text.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE device_name device_name::parse(std::string_view text) {
  device_name name;
  bool valid = text.empty() || (text.front() == '/' && text.find("//") == std::string_view::npos);
  for (const auto part : detail::words_of(text, "/")) valid = valid && name.parse_part(part);
  if (!valid) {
    detail::fail(errc::invalid_argument, "{} is not a device name such as /job:worker/replica:0/task:0",
                 detail::excerpt(text));
  }
  return name;
}

GANGWAY_INLINE std::string device_name::to_string() const {
  std::string text;
  if (job) text += "/job:" + *job;
  if (replica) text += fmt::format("/replica:{}", *replica);
  if (task) text += fmt::format("/task:{}", *task);
  if (device_type || device_index) {
    text += fmt::format("/device:{}:{}", device_type.value_or("*"), device_index ? std::to_string(*device_index) : "*");
  }
  return text;
}

GANGWAY_INLINE bool device_name::parse_part(std::string_view part) {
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

GANGWAY_INLINE bool device_name::set(std::optional<std::string>& field, std::string_view value) {
  if (field || value == "*") return !field;
  field = value;
  return detail::is_identifier(value);
}

GANGWAY_INLINE bool device_name::set(std::optional<int>& field, std::string_view value) {
  if (field || value == "*") return !field;
  field = detail::parse_integer<int>(value);
  return field && !value.starts_with('-');
}

GANGWAY_INLINE std::string task_id::name() const {
  return device_name{.job = job, .replica = 0, .task = index}.to_string();
}

GANGWAY_INLINE task_id task_id::parse(std::string_view text) {
  const auto name = device_name::parse(text);
  if (!name.job || !name.task || name.replica.value_or(0) != 0) {
    detail::fail(errc::invalid_argument, "{} does not name one task of replica 0", detail::excerpt(text));
  }
  return {*name.job, *name.task};
}

}  // namespace gangway
