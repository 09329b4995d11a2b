#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail::control {

/// The driver's end of the control protocol: it listens, authenticates clients, and numbers their connections. Use it
/// only on its context.
class control_server {
 public:
  std::function<void(connection_id, const std::vector<message>&)> on_messages, on_messages_after_close;
  std::function<void(connection_id)> on_closed;

  /// `on_stalled` is called when clients cannot be accepted, for example for lack of descriptors.
  control_server(asio::io_context& context, secret key, duration handshake_timeout,
                 std::function<void(std::error_code)> on_stalled);

  /// Listens on one more address, and returns the bound endpoint. With port 0 it takes a free one of `ports`.
  asio::ip::tcp::endpoint listen(const std::string& address, std::uint16_t port, port_range ports = {});

  void send(connection_id id, const message& what);

  /// Closes it after the messages that were sent before.
  void close_connection(connection_id id);

  /// Stops listening, and closes every connection.
  void shut_down();

 private:
  void add_connection(asio::ip::tcp::socket socket, std::shared_ptr<unauthenticated_connection> pending);

  asio::io_context& context_;
  acceptor acceptor_;
  secret key_;
  duration handshake_timeout_;
  std::map<connection_id, std::shared_ptr<control_connection>> connections_;
  std::size_t authenticated_ = 0;
  connection_id last_id_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/control_server.ipp>
#endif
