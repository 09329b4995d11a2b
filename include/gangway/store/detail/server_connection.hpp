#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/store/detail/request_handler.hpp>

namespace gangway::detail {

/// The server's end of one connection to the store. It lives as long as it has a read or a write pending.
class store_server_connection : public std::enable_shared_from_this<store_server_connection> {
 public:
  /// With no `authenticator`, the client is not authenticated.
  store_server_connection(asio::ip::tcp::socket socket, store_request_handler& handler,
                          const std::optional<auth::authenticator>& authenticator);
  store_server_connection(const store_server_connection&) = delete;
  store_server_connection& operator=(const store_server_connection&) = delete;
  ~store_server_connection() { handler_.disconnect(client_); }

  void start(std::shared_ptr<unauthenticated_connection> token);

 private:
  static constexpr std::chrono::seconds handshake_timeout{30};

  void read();

  /// Returns false if the connection should close.
  bool process_input();

  void send(std::string_view bytes);

  void close();

  asio::ip::tcp::socket socket_;
  store_request_handler& handler_;
  const std::optional<auth::authenticator>& authenticator_;
  store_request_handler::client client_;
  std::shared_ptr<unauthenticated_connection> unauthenticated_;
  asio::steady_timer handshake_timer_{socket_.get_executor(), handshake_timeout};
  auth::challenge challenge_ = auth::make_challenge();
  bool authenticated_ = !authenticator_;
  std::array<char, 4096> block_{};
  std::string input_, writing_, queued_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/server_connection.ipp>
#endif
