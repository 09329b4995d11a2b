#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <sys/socket.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/testing/detail/test_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE task_settings task_settings::parse(const to_task::settings& sent) {
  return {tf_config::from_json(sent.tf_config), secret{sent.secret}, sent.store_port, sent.timeout, sent.restarts};
}

GANGWAY_INLINE test_connection::test_connection(descriptor socket)
    : socket_{std::move(socket)}, receiver_{background_thread([this] { receive_until_closed(); })} {}

GANGWAY_INLINE test_connection::~test_connection() {
  ::shutdown(socket_.get(), SHUT_RD);  // Ends the receiver's `recv`.
  receiver_.join();
}

GANGWAY_INLINE void test_connection::send(const task_message& message) {
  const std::scoped_lock lock{send_mutex_};
  send_task_message(socket_.get(), message, std::chrono::hours{1});
}

GANGWAY_INLINE std::optional<task_message> test_connection::await_matching(bool (*matches)(const task_message&),
                                                                           deadline until) {
  std::unique_lock lock{inbox_mutex_};
  const auto find = [&] { return std::ranges::find_if(inbox_, matches); };
  if (!arrived_.wait_until(lock, stop_token(), until.when(), [&] { return find() != inbox_.end(); })) return {};
  const auto found = find();
  task_message message = std::move(*found);
  inbox_.erase(found);
  return message;
}

GANGWAY_INLINE void test_connection::receive_until_closed() {
  std::string received;
  std::array<char, 16384> block;
  for (;;) {
    const auto count = ::recv(socket_.get(), block.data(), block.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    received.append(block.data(), count);
    while (auto message = take_task_message(received)) on_message(*std::move(message));
  }
  stop_.request_stop();
}

GANGWAY_INLINE void test_connection::on_message(task_message message) {
  if (const auto* ping = std::get_if<to_task::ping>(&message)) return send(to_test::pong{ping->number});
  if (std::holds_alternative<to_task::quit>(message)) {
    stop_.request_stop();
    return;
  }
  const std::scoped_lock lock{inbox_mutex_};
  inbox_.push_back(std::move(message));
  arrived_.notify_all();
}

}  // namespace gangway::detail
