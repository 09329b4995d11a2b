#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/task_function.hpp>

namespace gangway::detail {

inline std::multimap<std::string, task_body>& task_functions() {
  static std::multimap<std::string, task_body> registered;
  return registered;
}

GANGWAY_INLINE void register_task_function(const std::string& name, task_body body) {
  task_functions().emplace(name, std::move(body));
}

GANGWAY_INLINE const task_body& find_task_function(const std::string& name) {
  const auto count = task_functions().count(name);
  if (count > 1) fail(errc::invalid_argument, "{} task functions are named {}", count, excerpt(name));
  if (count == 0) fail(errc::out_of_range, "no task_function at namespace scope is named {}", excerpt(name));
  return task_functions().find(name)->second;
}

}  // namespace gangway::detail
