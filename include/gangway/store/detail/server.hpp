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
  explicit store_server(std::optional<secret> key, store_server_options options = {})
      : service_{std::move(options.transient_prefix)} {
    if (key) prover_.emplace(*std::move(key), std::string{store_protocol::proof_scope});
    doors_.on_stalled = std::move(options.on_stalled);
    doors_.on_caller = [this, limit = options.host_timeout](asio::ip::tcp::socket socket, auto newcomer) {
      keep_alive(socket.native_handle(), limit);
      std::make_shared<store_session>(std::move(socket), service_, prover_)->start(std::move(newcomer));
    };
    thread_ = background_thread([this, until_stopped = asio::make_work_guard(context_)] { context_.run(); });
  }
  store_server(const store_server&) = delete;
  store_server& operator=(const store_server&) = delete;
  ~store_server() {
    context_.stop();
    thread_.join();
  }

  /// Gives the port.
  std::uint16_t listen(const std::string& address, std::uint16_t port) {
    auto listener = listen_on(context_, address, port);
    port = listener.local_endpoint().port();
    asio::post(context_, [this, listener = std::move(listener)]() mutable { doors_.open(std::move(listener)); });
    return port;
  }

 private:
  /// A host that loses power closes nothing, and clients send no heartbeats here. So the kernel asks.
  static void keep_alive(int socket, duration limit) {
    const auto set = [&](int level, int name, int value) { ::setsockopt(socket, level, name, &value, sizeof value); };
    const double seconds = std::clamp(in_seconds(limit), 4.0, 86400.0);
    set(IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(seconds / 4));
    set(IPPROTO_TCP, TCP_KEEPINTVL, static_cast<int>(seconds / 4));
    set(IPPROTO_TCP, TCP_KEEPCNT, 4);
    // No probe is sent while a reply is unacknowledged, so that needs a limit of its own.
    set(IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>(seconds * 1000));
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
  }

  // Sessions refer to these two, and end with the context.
  store_service service_;
  std::optional<proof::prover> prover_;
  asio::io_context context_{1};
  acceptor doors_;
  std::thread thread_;
};

}  // namespace gangway::detail
