#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/driver_address.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/async_stream.hpp>

namespace gangway::detail::control {

/// A connection to or from the driver. It carries control messages, each behind a 64-bit length.
class control_connection final : public async_stream {
 public:
  /// Called with all the messages that arrived together.
  std::function<void(std::vector<message>)> on_messages;
  /// If set, called with the messages that arrive after `close_gracefully`.
  std::function<void(std::vector<message>)> on_messages_after_close;

  control_connection(asio::ip::tcp::socket socket, const secret& key);

  /// Resolves a driver's `host:port`, which blocks and may throw. Then starts to connect, and the handshake.
  void connect(const std::string& address, deadline until);

  /// The same with the address resolved already. `address` is for error messages.
  void connect(const std::string& address, const std::vector<asio::ip::tcp::endpoint>& endpoints, duration timeout);

  /// Messages are queued until the handshake has succeeded.
  void send(const message& what);

 private:
  void on_input(std::string& input) override;

  static std::vector<message> take_complete_messages(std::string& input);
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/control_connection.ipp>
#endif
