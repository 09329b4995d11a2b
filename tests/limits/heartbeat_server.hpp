#pragma once

#include <thread>

#include <asio/post.hpp>

#include <gangway/elastic/detail/io/control_server.hpp>

#include "raw_client.hpp"

namespace limits {

/// A `control_server` on loopback that answers each message with a heartbeat.
struct heartbeat_server {
  heartbeat_server() {
    server.on_messages = [this](auto link, const auto& /*messages*/) {
      server.send(link, gangway::detail::control::heartbeat{});
    };
    server.on_closed = [](auto /*link*/) {};
    thread = std::jthread{[this] { context.run(); }};
  }
  heartbeat_server(const heartbeat_server&) = delete;
  heartbeat_server& operator=(const heartbeat_server&) = delete;
  ~heartbeat_server() {
    asio::post(context, [this] { server.shut_down(); });
  }

  raw_client member() const {
    raw_client made{port};
    made.authenticate(key, "control");
    return made;
  }

  gangway::secret key = gangway::secret::random();
  asio::io_context context{1};
  gangway::detail::control::control_server server{context, key, std::chrono::hours{1}, nullptr};
  std::uint16_t port = server.listen("127.0.0.1", 0).port();
  std::jthread thread;
};

}  // namespace limits
