#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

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
                 std::function<void(std::error_code)> on_stalled)
      : context_{context}, key_{std::move(key)}, patience_{patience} {
    doors_.on_caller = std::bind_front(&control_server::connect, this);
    doors_.on_stalled = std::move(on_stalled);
  }

  /// Listens at one more place, and gives it.
  asio::ip::tcp::endpoint listen(const std::string& address, std::uint16_t port) {
    try {
      auto listener = listen_on(context_, address, port);
      auto bound = listener.local_endpoint();
      doors_.open(std::move(listener));
      return bound;
    } catch (const error& refused) {
      fail(refused.code(), "the driver {}", refused.what());
    }
  }

  void send(connection_id link, message what) {
    if (const auto found = links_.find(link); found != links_.end()) found->second->send(std::move(what));
  }
  void close_connection(connection_id link) {
    const auto found = links_.find(link);
    if (found == links_.end()) return;
    const std::shared_ptr<control_connection> kept_while_closing = found->second;
    kept_while_closing->close_connection();
  }

  void shut() {
    doors_.shut();
    for (const auto& [link, open] : std::map{links_}) open->close_connection();
  }

 private:
  void connect(asio::ip::tcp::socket socket, std::shared_ptr<unauthenticated_connection> newcomer) {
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

  asio::io_context& context_;
  acceptor doors_;
  secret key_;
  duration patience_;
  std::map<connection_id, std::shared_ptr<control_connection>> links_;
  connection_id last_link_ = 0;
};

}  // namespace gangway::detail::control
