#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/task_context.hpp>

namespace gangway::detail {

using task_body = std::function<std::string(testing::task_context&)>;

inline std::multimap<std::string, task_body>& task_functions() {
  static std::multimap<std::string, task_body> registered;
  return registered;
}

inline const task_body& task_function_named(const std::string& name) {
  const auto count = task_functions().count(name);
  if (count > 1) fail(errc::invalid_argument, "{} task functions are named {}", count, excerpt(name));
  if (count == 0) fail(errc::out_of_range, "no task_function at namespace scope is named {}", excerpt(name));
  return task_functions().find(name)->second;
}

}  // namespace gangway::detail

namespace gangway::testing {

/// Registers a function under a name. Define it at namespace scope: each task is this program started afresh, and finds
/// its function by that name. The function returns nothing, or anything that fmt can print.
///
///     const gangway::testing::task_function greet{"greet", [](auto& task) { return task.id().name(); }};
class task_function {
 public:
  template <std::invocable<task_context&> Function>
  task_function(std::string name, Function function) : name_{std::move(name)} {
    detail::task_functions().emplace(name_, [function](task_context& task) -> std::string {
      if constexpr (std::is_void_v<std::invoke_result_t<Function, task_context&>>) {
        function(task);
        return {};
      } else {
        return fmt::format("{}", function(task));
      }
    });
  }

  /// So that it can stand wherever its name can.
  operator std::string() const { return name_; }

 private:
  std::string name_;
};

}  // namespace gangway::testing
