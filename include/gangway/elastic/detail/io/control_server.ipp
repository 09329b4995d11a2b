#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE control_server::control_server(asio::io_context& context, secret key, duration handshake_timeout,
                                              std::function<void(std::error_code)> on_stalled)
    : context_{context}, key_{std::move(key)}, handshake_timeout_{handshake_timeout} {
  acceptor_.on_accept = std::bind_front(&control_server::add_connection, this);
  acceptor_.on_stalled = std::move(on_stalled);
}

GANGWAY_INLINE asio::ip::tcp::endpoint control_server::listen(const std::string& address, std::uint16_t port,
                                                              port_range ports) {
  try {
    auto listener = listen_on(context_, address, port, ports);
    auto bound = listener.local_endpoint();
    acceptor_.open(std::move(listener));
    return bound;
  } catch (const error& refused) {
    fail(refused.code(), "the driver failed to open its control port: {}", refused.what());
  }
}

GANGWAY_INLINE void control_server::send(connection_id id, const message& what) {
  if (const auto found = connections_.find(id); found != connections_.end()) found->second->send(what);
}

GANGWAY_INLINE void control_server::close_connection(connection_id id) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) return;
  const std::shared_ptr<control_connection> kept_while_closing = found->second;
  kept_while_closing->close_gracefully();
}

GANGWAY_INLINE void control_server::shut_down() {
  acceptor_.close();
  for (const auto& [id, connection] : std::map{connections_}) connection->close_gracefully();
}

GANGWAY_INLINE void control_server::add_connection(asio::ip::tcp::socket socket,
                                                   std::shared_ptr<unauthenticated_connection> pending) {
  const connection_id id = ++last_id_;
  const auto added = connections_[id] = std::make_shared<control_connection>(std::move(socket), key_);
  added->on_messages = [this, id](const std::vector<message>& messages) { on_messages(id, messages); };
  added->on_messages_after_close = [this, id](const std::vector<message>& messages) {
    on_messages_after_close(id, messages);
  };
  added->on_closed = [this, id](const error& /*cause*/) { connections_.erase(id); };
  // Only a client that has authenticated is of concern to the driver.
  added->on_opened = [this, id](const asio::ip::address& /*local*/) {
    allow_descriptors_for(++authenticated_);
    connections_.at(id)->on_closed = [this, id](const error& /*cause*/) {
      --authenticated_;
      connections_.erase(id);
      on_closed(id);
    };
  };
  added->accept(std::move(pending), handshake_timeout_);
}

}  // namespace gangway::detail::control
