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

/// Runs the function that a `call` message names, and sends the outcome. Returns false if it threw, which ends the
/// task.
inline bool call_task_function(test_connection& test, const task_settings& settings, wire_reader call) {
  const std::string name{call.take_text()};
  task_message_kind outcome = task_message_kind::threw;
  std::string text;
  try {
    auto task = private_access::make<testing::task_context>(test, settings, std::string{call.take_text()});
    text = find_task_function(name)(task);
    outcome = task_message_kind::returned;
  } catch (const std::exception& thrown) {
    text = std::string{"threw: "} + thrown.what();
  } catch (const Catch::TestFailureException&) {
    text = "stopped at a failed assertion";
  } catch (...) {
    text = "threw something that is not a std::exception";
  }
  std::cout.flush();
  std::fflush(stdout);
  test.send(make_task_message(outcome, text));
  return outcome == task_message_kind::returned;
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
  const auto first = test.await(task_message_kind::settings, std::chrono::hours{1});
  if (!first) return;
  const auto settings = task_settings::parse(*first);
  test.send(make_task_message(task_message_kind::ready));
  for (;;) {
    const auto call = test.await(task_message_kind::call, std::chrono::hours{1});
    if (call ? !call_task_function(test, settings, wire_reader{*call}) : test.stop_token().stop_requested()) return;
  }
}

inline const bool task_main_registered = [] {
  REGISTER_TEST_CASE(task_main, task_test_case, "[.]");
  return true;
}();

}  // namespace gangway::detail
