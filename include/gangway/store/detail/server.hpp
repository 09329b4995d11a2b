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
#include <gangway/store/detail/session.hpp>

namespace gangway::detail {

struct store_server_options {
  /// A connection is closed once its client's host has not answered for about this long.
  duration host_timeout = std::chrono::minutes{15};
  /// Keys that start so go with the connection that wrote them. Empty for none.
  std::string transient_prefix;
  std::function<void(std::error_code)> on_stalled;  ///< As for a `acceptor`, on the server's thread.
};

/// Serves a store on a thread of its own. Any thread may call it.
class store_server {
 public:
  /// With no `key`, clients have nothing to prove.
  explicit store_server(std::optional<secret> key, store_server_options options = {});
  store_server(const store_server&) = delete;
  store_server& operator=(const store_server&) = delete;
  ~store_server();

  /// Gives the port.
  std::uint16_t listen(const std::string& address, std::uint16_t port);

 private:
  /// A host that loses power closes nothing, and clients send no heartbeats here. So the kernel asks.
  static void keep_alive(int socket, duration limit);

  // Sessions refer to these two, and end with the context.
  store_service service_;
  std::optional<proof::prover> prover_;
  asio::io_context context_{1};
  acceptor doors_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/server.ipp>
#endif
