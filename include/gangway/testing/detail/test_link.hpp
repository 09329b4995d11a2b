#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/testing/detail/control_channel.hpp>

namespace gangway::detail {

/// A task's connection to its test. A thread of its own answers pings, whatever the task is busy with.
class test_link {
 public:
  explicit test_link(descriptor end)
      : channel_{std::move(end), std::chrono::hours{1}}, listener_{background_thread([this] { listen(); })} {}
  test_link(const test_link&) = delete;
  test_link& operator=(const test_link&) = delete;
  ~test_link() {
    closing_.ring();
    listener_.join();
  }

  template <class... Fields>
  void send(task_control kind, const Fields&... fields) {
    const std::scoped_lock lock{sending_};
    channel_.send(kind, fields...);
  }

  /// The fields of the next message of this kind. Nothing if the deadline passes or the cluster stops first.
  std::optional<std::string> await(task_control kind, deadline until) {
    std::unique_lock lock{mutex_};
    const auto find = [&] { return std::ranges::find(inbox_, kind, &control_message::kind); };
    if (!arrived_.wait_until(lock, stop_token(), until.when(), [&] { return find() != inbox_.end(); })) return {};
    const auto found = find();
    std::string fields = std::move(found->fields);
    inbox_.erase(found);
    return fields;
  }

  std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void listen() {
    while (channel_.get() >= 0 && !wait_for_any({closing_.get()}, duration::zero())) {
      wait_for_any({channel_.get(), closing_.get()}, std::chrono::hours{1});
      while (auto message = channel_.receive()) take(*std::move(message));
    }
    stop_.request_stop();
  }

  void take(control_message message) {
    if (message.kind == task_control::ping)
      return send(task_control::pong, wire_reader{message.fields}.take<std::uint64_t>());
    if (message.kind == task_control::quit) {
      stop_.request_stop();
      return;
    }
    const std::scoped_lock lock{mutex_};
    inbox_.push_back(std::move(message));
    arrived_.notify_all();
  }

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
