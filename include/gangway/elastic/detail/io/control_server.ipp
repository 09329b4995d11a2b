#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE control_server::control_server(asio::io_context& context, secret key, duration patience,
                                              std::function<void(std::error_code)> on_stalled)
    : context_{context}, key_{std::move(key)}, patience_{patience} {
  doors_.on_caller = std::bind_front(&control_server::connect, this);
  doors_.on_stalled = std::move(on_stalled);
}

GANGWAY_INLINE asio::ip::tcp::endpoint control_server::listen(const std::string& address, std::uint16_t port) {
  try {
    auto listener = listen_on(context_, address, port);
    auto bound = listener.local_endpoint();
    doors_.open(std::move(listener));
    return bound;
  } catch (const error& refused) {
    fail(refused.code(), "the driver {}", refused.what());
  }
}

GANGWAY_INLINE void control_server::send(connection_id link, message what) {
  if (const auto found = links_.find(link); found != links_.end()) found->second->send(std::move(what));
}

GANGWAY_INLINE void control_server::close_connection(connection_id link) {
  const auto found = links_.find(link);
  if (found == links_.end()) return;
  const std::shared_ptr<control_connection> kept_while_closing = found->second;
  kept_while_closing->close_connection();
}

GANGWAY_INLINE void control_server::shut() {
  doors_.shut();
  for (const auto& [link, open] : std::map{links_}) open->close_connection();
}

GANGWAY_INLINE void control_server::connect(asio::ip::tcp::socket socket,
                                            std::shared_ptr<unauthenticated_connection> newcomer) {
  allow_descriptors_for(links_.size());
  const connection_id link = ++last_link_;
  const auto added = links_[link] = std::make_shared<control_connection>(std::move(socket), key_);
  newcomer->turn_away = [this, link] { close_connection(link); };
  added->on_opened = [held = std::move(newcomer)](const asio::ip::address& /*own*/) mutable { held.reset(); };
  added->on_messages = [this, link](const std::vector<message>& messages) { on_messages(link, messages); };
  added->on_messages_after_close = [this, link](const std::vector<message>& messages) {
    on_messages_after_close(link, messages);
  };
  added->on_closed = [this, link](const error& /*cause*/) {
    links_.erase(link);
    on_closed(link);
  };
  added->answer(patience_);
}

}  // namespace gangway::detail::control
