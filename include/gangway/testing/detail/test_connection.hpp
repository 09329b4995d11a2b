#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/testing/detail/task_protocol.hpp>

namespace gangway::detail {

/// What the test sends a task when it starts.
struct task_settings {
  static task_settings parse(const std::string& fields);

  tf_config config;
  secret key;
  std::uint16_t store_port;
  duration timeout;
  int restarts;
};

/// A task's connection to its test. A background thread answers pings, however busy the task's function is.
class test_connection {
 public:
  explicit test_connection(descriptor socket);
  test_connection(const test_connection&) = delete;
  test_connection& operator=(const test_connection&) = delete;
  ~test_connection();

  void send(const task_message& message);

  /// Waits for the next message of this kind, and returns its fields. Nothing if the deadline passes or the cluster
  /// stops.
  std::optional<std::string> await(task_message_kind kind, deadline until);

  /// Stop is requested when the test sends `quit` or closes the connection.
  std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void receive_until_closed();
  void on_message(task_message message);

  descriptor socket_;
  std::mutex send_mutex_;
  std::mutex inbox_mutex_;
  std::condition_variable_any arrived_;
  std::deque<task_message> inbox_;
  std::stop_source stop_;
  std::thread receiver_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/test_connection.ipp>
#endif
