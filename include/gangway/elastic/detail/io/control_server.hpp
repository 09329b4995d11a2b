#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail::control {

/// The driver's listeners and its connections, by number. Use it only on its context.
class control_server {
 public:
  std::function<void(connection_id, const std::vector<message>&)> on_messages, on_messages_after_close;
  std::function<void(connection_id)> on_closed;

  control_server(asio::io_context& context, secret key, duration patience,
                 std::function<void(std::error_code)> on_stalled);

  /// Listens at one more place, and gives it.
  asio::ip::tcp::endpoint listen(const std::string& address, std::uint16_t port);

  void send(connection_id link, message what);
  void close_connection(connection_id link);

  void shut();

 private:
  void connect(asio::ip::tcp::socket socket, std::shared_ptr<unauthenticated_connection> newcomer);

  asio::io_context& context_;
  acceptor doors_;
  secret key_;
  duration patience_;
  std::map<connection_id, std::shared_ptr<control_connection>> links_;
  connection_id last_link_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/control_server.ipp>
#endif
