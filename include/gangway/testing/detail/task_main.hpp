// The entry point of a task. A task is the test program executed again to run one hidden test case, so Catch2's
// assertions work in it as usual. This needs Catch2, so it is never part of the compiled runtime.
#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>

#include <fcntl.h>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/internal/catch_test_failure_exception.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <gangway/core/detail/private_access.hpp>
#include <gangway/testing/detail/test_connection.hpp>
#include <gangway/testing/task_function.hpp>

namespace gangway::detail {

/// Runs a task function and sends the outcome. Returns false if it threw, which ends the task.
inline bool call_task_function(test_connection& test, const task_settings& settings, const to_task::call& call) {
  to_test::call_ended outcome{.threw = true};
  try {
    auto task = private_access::make<testing::task_context>(test, settings, call.argument);
    outcome.text = find_task_function(call.function)(task);
    outcome.threw = false;
  } catch (const std::exception& thrown) {
    outcome.text = std::string{"threw: "} + thrown.what();
  } catch (const Catch::TestFailureException&) {
    outcome.text = "stopped at a failed assertion";
  } catch (...) {
    outcome.text = "threw something that is not a std::exception";
  }
  std::cout.flush();
  std::fflush(stdout);
  test.send(outcome);
  return !outcome.threw;
}

inline void task_main() {
  static bool has_run = false;
  // Catch2 enters a test case again for each section or generated value that it has not run yet.
  if (has_run) FAIL("SECTION and GENERATE do not work in a task function: put them in the test");
  if (std::getenv(task_marker_variable) == nullptr) return;  // Not a task: the user is running all hidden test cases.
  ::unsetenv(task_marker_variable);
  has_run = true;
  SECTION("uses up the one section that Catch2 runs in each pass") {}
  ::fcntl(task_channel_descriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a killed task's last lines are not lost.
  // Catch2's handlers would report these signals as failed assertions, which rule out an automatic restart.
  for (const int number : {SIGINT, SIGILL, SIGFPE, SIGSEGV, SIGTERM, SIGABRT}) std::signal(number, SIG_DFL);

  test_connection test{descriptor{task_channel_descriptor}};
  const auto first = test.await<to_task::settings>(std::chrono::hours{1});
  if (!first) return;
  const auto settings = task_settings::parse(*first);
  test.send(to_test::ready{});
  for (;;) {
    const auto call = test.await<to_task::call>(std::chrono::hours{1});
    if (call ? !call_task_function(test, settings, *call) : test.stop_token().stop_requested()) return;
  }
}

inline const bool task_main_registered = [] {
  REGISTER_TEST_CASE(task_main, task_test_case, "[.]");
  return true;
}();

}  // namespace gangway::detail
