// The messages between a test and its tasks. Both sides are the same binary, so the protocol has no version.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway::detail {

/// The hidden Catch2 test case that a task runs, and the variable that tells it that it is a task.
inline constexpr const char* task_test_case = "gangway runs a task of a test cluster";
inline constexpr const char* task_marker_variable = "GANGWAY_TEST_CLUSTER_TASK";

/// In a task: the socket to the test, and the pipe to which Catch2 writes its report.
inline constexpr int task_channel_descriptor = 3;
inline constexpr int task_report_descriptor = 4;

namespace to_task {

struct settings {
  std::string tf_config, secret;
  std::uint16_t store_port = 0;
  duration timeout{};
  int restarts = 0;
  auto fields() { return std::tie(tf_config, secret, store_port, timeout, restarts); }
};

struct call {
  std::string function, argument;
  auto fields() { return std::tie(function, argument); }
};

struct ping {
  std::uint64_t number = 0;
  auto fields() { return std::tie(number); }
};

/// The task's place among the barrier's participants, or else an error.
struct barrier_reply {
  int rank = 0;
  int size = 0;
  std::uint64_t generation = 0;
  std::optional<errc> error_code;
  std::string error_message;
  auto fields() { return std::tie(rank, size, generation, error_code, error_message); }
};

struct quit {};

}  // namespace to_task

namespace to_test {

struct ready {};

struct call_ended {
  bool threw = false;
  std::string text;  ///< The returned value, or a description of the exception.
  auto fields() { return std::tie(threw, text); }
};

struct pong {
  std::uint64_t number = 0;
  auto fields() { return std::tie(number); }
};

struct barrier_request {
  std::vector<std::string> roles;
  duration timeout{};
  auto fields() { return std::tie(roles, timeout); }
};

}  // namespace to_test

using task_message =
    std::variant<to_task::settings, to_task::call, to_task::ping, to_task::barrier_reply, to_task::quit, to_test::ready,
                 to_test::call_ended, to_test::pong, to_test::barrier_request>;

/// Does nothing if the other end has closed, because that process's exit is detected elsewhere.
void send_task_message(int socket, const task_message& message, deadline until);

/// Removes the first message from the `received` bytes, if all of it is there.
std::optional<task_message> take_task_message(std::string& received);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/task_protocol.ipp>
#endif
