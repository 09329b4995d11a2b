#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/internal/catch_test_failure_exception.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/testing/task_function.hpp>

// A task is the test program, started again to run one hidden test case. So Catch2's assertions work in it as usual.
namespace gangway::detail {

/// False if the function threw, which ends the task as it would end a program.
inline bool call_task_function(test_link& link, const task_welcome& welcome, wire_reader call) {
  const std::string name{call.take_text()};
  task_control outcome = task_control::threw;
  std::string text;
  try {
    auto task = private_access::make<testing::task_context>(link, welcome, std::string{call.take_text()});
    text = task_function_named(name)(task);
    outcome = task_control::returned;
  } catch (const std::exception& thrown) {
    text = fmt::format("threw: {}", thrown.what());
  } catch (const Catch::TestFailureException&) {
    text = "stopped at a failed assertion";
  } catch (...) {
    text = "threw something that is not a std::exception";
  }
  std::cout.flush();
  std::fflush(stdout);
  link.send(outcome, text);
  return outcome == task_control::returned;
}

inline void task_main() {
  static bool has_served = false;
  // Catch2 comes back for each section or value that it has not run.
  if (has_served) FAIL("SECTION and GENERATE do not work in a task function: put them in the test");
  if (std::getenv(task_marker) == nullptr) return;  // Somebody asked for all the hidden test cases.
  ::unsetenv(task_marker);
  has_served = true;
  SECTION("the one section that Catch2 runs in a pass") {}
  ::fcntl(task_control_descriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a killed task's last lines are not lost.
  // Catch2 would report these as failed assertions, which a restart does not forgive.
  for (const int number : {SIGINT, SIGILL, SIGFPE, SIGSEGV, SIGTERM, SIGABRT}) std::signal(number, SIG_DFL);

  test_link link{descriptor{task_control_descriptor}};
  const auto first = link.await(task_control::welcome, std::chrono::hours{1});
  if (!first) return;
  const task_welcome welcome{wire_reader{*first}};
  link.send(task_control::ready);
  for (;;) {
    const auto call = link.await(task_control::call, std::chrono::hours{1});
    if (call ? !call_task_function(link, welcome, wire_reader{*call}) : link.stop_token().stop_requested()) return;
  }
}

inline const bool task_main_registered = [] {
  REGISTER_TEST_CASE(task_main, task_test_case, "[.]");
  return true;
}();

}  // namespace gangway::detail
