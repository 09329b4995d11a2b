#pragma once

#include <utility>

#include <gangway/store/detail/server_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_server_connection::store_server_connection(asio::ip::tcp::socket socket,
                                                                std::optional<credentials> common,
                                                                store_request_handler& handler)
    : async_stream{std::move(socket), std::move(common)}, handler_{handler} {
  client_.reply = [this](std::string_view bytes) {
    send_bytes(bytes);
    client_.unsent = queued_bytes();
  };
}

GANGWAY_INLINE void store_server_connection::on_input(std::string& input) {
  if (is_closing()) return input.clear();
  try {
    input.erase(0, handler_.serve(client_, input));
    if (client_.validated) trust();
  } catch (const error& bad_request) {
    // A client that does not read its replies would never let the pending write complete.
    client_.unsent > store_protocol::max_unsent_bytes ? close(bad_request) : close_gracefully();
  }
}

}  // namespace gangway::detail
