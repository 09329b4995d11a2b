#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <variant>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/testing/detail/task_protocol.hpp>

namespace gangway::detail {

/// The parsed form of what the test sends a task when it starts.
struct task_settings {
  static task_settings parse(const to_task::settings& sent);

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

  /// Waits for the next message of this type. Returns nothing if the deadline passes or the cluster stops.
  template <class Message>
  std::optional<Message> await(deadline until) {
    auto found = await_matching([](const task_message& each) { return std::holds_alternative<Message>(each); }, until);
    if (!found) return std::nullopt;
    return std::get<Message>(*std::move(found));
  }

  /// Stop is requested when the test sends `quit` or closes the connection.
  std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  std::optional<task_message> await_matching(bool (*matches)(const task_message&), deadline until);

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
