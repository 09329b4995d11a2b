#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <netinet/tcp.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/store/detail/server_connection.hpp>

namespace gangway::detail {

struct store_server_options {
  /// A connection is closed once its client's host has been unreachable for about this long.
  duration host_timeout = std::chrono::minutes{15};
  /// Keys with this prefix are deleted when the connection that created them closes. Empty for none.
  std::string transient_prefix;
  std::function<void(std::error_code)> on_stalled;  ///< See `acceptor`. It runs on the server's thread.
};

/// Serves a store on a background thread. Any thread may call it.
class store_server {
 public:
  /// With no `key`, clients are not authenticated.
  explicit store_server(std::optional<secret> key, store_server_options options = {});
  store_server(const store_server&) = delete;
  store_server& operator=(const store_server&) = delete;
  ~store_server();

  /// Returns the port, which is a free one of `ports` if `port` is 0.
  std::uint16_t listen(const std::string& address, std::uint16_t port, port_range ports = {});

  /// Serves a TCP connection that the caller has accepted.
  void serve(descriptor connection);

  /// Runs `work` on the server's thread, between two requests.
  void post(std::function<void(store_request_handler&)> work);

  /// See `store_request_handler::refuse_writes`. It holds for every request that arrives after this call.
  void refuse_writes(std::string writer);

 private:
  static constexpr std::chrono::seconds handshake_timeout{30};

  /// Detects a host that lost power, which never closes its connections. Store clients send no heartbeats.
  static void enable_tcp_keepalive(int socket, duration limit);

  store_request_handler handler_;  ///< Connections refer to it, and are destroyed with `context_`.
  std::optional<credentials> credentials_;
  asio::io_context context_{1};
  acceptor acceptor_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/server.ipp>
#endif
