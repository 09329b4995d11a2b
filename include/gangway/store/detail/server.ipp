#pragma once

#include <gangway/store/detail/server.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_server::store_server(std::optional<secret> key, store_server_options options)
    : handler_{std::move(options.transient_prefix)} {
  if (key) credentials_ = {*std::move(key), std::string{store_protocol::auth_scope}};
  acceptor_.on_stalled = std::move(options.on_stalled);
  acceptor_.on_accept = [this, limit = options.host_timeout](asio::ip::tcp::socket socket, auto token) {
    enable_tcp_keepalive(socket.native_handle(), limit);
    std::make_shared<store_server_connection>(std::move(socket), credentials_, handler_)
        ->accept(std::move(token), handshake_timeout);
  };
  thread_ = background_thread([this, until_stopped = asio::make_work_guard(context_)] { context_.run(); });
}

GANGWAY_INLINE store_server::~store_server() {
  context_.stop();
  thread_.join();
}

GANGWAY_INLINE std::uint16_t store_server::listen(const std::string& address, std::uint16_t port, port_range ports) {
  auto listener = listen_on(context_, address, port, ports);
  port = listener.local_endpoint().port();
  asio::post(context_, [this, listener = std::move(listener)]() mutable { acceptor_.open(std::move(listener)); });
  return port;
}

GANGWAY_INLINE void store_server::serve(descriptor connection) {
  asio::post(context_, [this, connection = std::move(connection)]() mutable {
    asio::ip::tcp::socket socket{context_};
    std::error_code problem;
    socket.assign(asio::ip::tcp::v6(), connection.get(), problem);  // The family matters only for opening a socket.
    if (problem) return;
    connection.release();
    acceptor_.on_accept(std::move(socket), std::make_shared<unauthenticated_connection>());
  });
}

GANGWAY_INLINE void store_server::post(std::function<void(store_request_handler&)> work) {
  asio::post(context_, std::function<void()>{[this, work = std::move(work)] { work(handler_); }});
}

GANGWAY_INLINE void store_server::refuse_writes(std::string writer) {
  post([writer = std::move(writer)](store_request_handler& handler) { handler.refuse_writes(writer); });
}

GANGWAY_INLINE void store_server::enable_tcp_keepalive(int socket, duration limit) {
  const auto set = [&](int level, int name, int value) { ::setsockopt(socket, level, name, &value, sizeof value); };
  const double seconds = std::clamp(in_seconds(limit), 4.0, 86400.0);
  set(IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(seconds / 4));
  set(IPPROTO_TCP, TCP_KEEPINTVL, static_cast<int>(seconds / 4));
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
  // No probe is sent while a reply is unacknowledged, so that needs a limit of its own.
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>(seconds * 1000));
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
}

}  // namespace gangway::detail
