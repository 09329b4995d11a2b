#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/serialize/wire.hpp>

// What passes between a test and one of its tasks. Both are the same program, so nothing here needs a version.
namespace gangway::detail {

inline constexpr const char* task_test_case = "gangway runs a task of a test cluster";
inline constexpr const char* task_marker = "GANGWAY_TEST_CLUSTER_TASK";
inline constexpr int task_control_descriptor = 3;
inline constexpr int task_report_descriptor = 4;

enum class task_control : std::uint8_t {
  // To the task.
  welcome,  ///< tf_config, secret, store port, timeout, starts before this one
  call,     ///< function, argument
  ping,     ///< number
  release,  ///< why the meeting failed or "", rank, size, generation
  quit,
  // To the test.
  ready,
  returned,  ///< value
  threw,     ///< message
  pong,      ///< the ping's number
  arrive,    ///< roles separated by spaces, how long to wait
};

struct control_message {
  task_control kind;
  std::string fields;
};

/// One end of a socket pair. One thread may send while another receives.
class control_channel {
 public:
  control_channel(descriptor end, duration patience);

  /// For polling; -1 once the other end has closed.
  int get() const { return receiving_.get(); }

  /// Sending to an end that has gone does nothing: its death is noticed elsewhere.
  template <class... Fields>
  void send(task_control kind, const Fields&... fields) {
    wire_writer body;
    (body.put(fields), ...);
    wire_writer frame;
    frame.put(kind).put(body.bytes());
    if (!send_all(sending_.get(), frame.bytes(), patience_) && errno == ETIMEDOUT) {
      fail(errc::timed_out, "a test cluster's process has stopped reading its messages");
    }
  }

  /// The next message, if all of it has come.
  std::optional<control_message> receive();

 private:
  descriptor sending_;
  output_pipe receiving_;
  duration patience_;
  std::string pending_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/control_channel.ipp>
#endif
