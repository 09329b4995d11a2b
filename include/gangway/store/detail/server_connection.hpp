#pragma once

#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/async_stream.hpp>
#include <gangway/store/detail/request_handler.hpp>

namespace gangway::detail {

/// The server's end of one connection to the store.
class store_server_connection final : public async_stream {
 public:
  /// With no credentials, the client is not authenticated.
  store_server_connection(asio::ip::tcp::socket socket, std::optional<credentials> common,
                          store_request_handler& handler);
  ~store_server_connection() override { handler_.disconnect(client_); }

 private:
  void on_input(std::string& input) override;
  void on_dequeued() override { client_.unsent = 0; }

  store_request_handler& handler_;
  store_request_handler::client client_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/server_connection.ipp>
#endif
