// The messages between a test and its tasks. Both sides are the same binary, so the protocol has no version.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>

namespace gangway::detail {

/// The hidden Catch2 test case that a task runs, and the variable that tells it that it is a task.
inline constexpr const char* task_test_case = "gangway runs a task of a test cluster";
inline constexpr const char* task_marker_variable = "GANGWAY_TEST_CLUSTER_TASK";

/// In a task: the socket to the test, and the pipe to which Catch2 writes its report.
inline constexpr int task_channel_descriptor = 3;
inline constexpr int task_report_descriptor = 4;

/// The comments list each message's fields.
enum class task_message_kind : std::uint8_t {
  // From the test to a task.
  settings,         ///< tf_config, secret, store port, timeout, number of earlier starts
  call,             ///< function, argument
  ping,             ///< sequence number
  barrier_release,  ///< "", rank, size, generation; or else an error message and its code
  quit,
  // From a task to the test.
  ready,
  returned,        ///< value
  threw,           ///< message
  pong,            ///< the ping's sequence number
  barrier_arrive,  ///< roles separated by spaces, timeout
};

struct task_message {
  task_message_kind kind;
  std::string fields;
};

template <class... Fields>
task_message make_task_message(task_message_kind kind, const Fields&... fields) {
  wire_writer body;
  (body.put(fields), ...);
  return {kind, body.bytes()};
}

/// Does nothing if the other end has closed, because that process's exit is detected elsewhere.
void send_task_message(int socket, const task_message& message, deadline until);

/// Removes the first message from the `received` bytes, if all of it is there.
std::optional<task_message> take_task_message(std::string& received);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/task_protocol.ipp>
#endif
