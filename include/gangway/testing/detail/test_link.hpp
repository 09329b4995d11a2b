#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/control_channel.hpp>

namespace gangway::detail {

/// A task's connection to its test. A thread of its own answers pings, whatever the task is busy with.
class test_link {
 public:
  explicit test_link(descriptor end);
  test_link(const test_link&) = delete;
  test_link& operator=(const test_link&) = delete;
  ~test_link();

  template <class... Fields>
  void send(task_control kind, const Fields&... fields) {
    const std::scoped_lock lock{sending_};
    channel_.send(kind, fields...);
  }

  /// The fields of the next message of this kind. Nothing if the deadline passes or the cluster stops first.
  std::optional<std::string> await(task_control kind, deadline until);

  std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void listen();

  void take(control_message message);

  control_channel channel_;
  std::mutex sending_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<control_message> inbox_;
  std::stop_source stop_;
  event_fd closing_;
  std::thread listener_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/test_link.ipp>
#endif
