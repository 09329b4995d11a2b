#pragma once

#include <functional>
#include <thread>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>

#include <gangway/core/detail/os/background_thread.hpp>

namespace gangway::detail::control {

/// Runs the user's callbacks in order on a background thread, so that one that blocks does not stop the heartbeats.
class callback_thread {
 public:
  callback_thread() = default;
  callback_thread(const callback_thread&) = delete;
  callback_thread& operator=(const callback_thread&) = delete;
  ~callback_thread() { finish(); }

  void add(std::function<void()> callback) { asio::post(context_, std::move(callback)); }

  /// Waits for the callbacks added so far, and stops the thread.
  void finish() {
    work_guard_.reset();
    if (thread_.joinable()) thread_.join();
  }

 private:
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_guard_{context_.get_executor()};
  std::thread thread_ = background_thread([this] { context_.run(); });
};

}  // namespace gangway::detail::control
