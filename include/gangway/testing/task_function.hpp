#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/testing/task_context.hpp>

namespace gangway::detail {

using task_body = std::function<std::string(testing::task_context&)>;

void register_task_function(const std::string& name, task_body body);

/// Throws unless exactly one function has this name.
const task_body& find_task_function(const std::string& name);

}  // namespace gangway::detail

namespace gangway::testing {

/// Registers a function that tasks can run. Define it at namespace scope: each task is a new process of this program,
/// and finds the function by its name. The function returns nothing, or any value that fmt can format.
///
///     const gangway::testing::task_function greet{"greet", [](auto& task) { return task.id().name(); }};
class task_function {
 public:
  template <std::invocable<task_context&> Function>
  task_function(std::string name, Function function) : name_{std::move(name)} {
    detail::register_task_function(name_, [function](task_context& task) -> std::string {
      if constexpr (std::is_void_v<std::invoke_result_t<Function, task_context&>>) {
        function(task);
        return {};
      } else {
        return fmt::format("{}", function(task));
      }
    });
  }

  /// Lets it be passed wherever a function's name is expected.
  operator std::string() const { return name_; }

 private:
  std::string name_;
};

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/task_function.ipp>
#endif
