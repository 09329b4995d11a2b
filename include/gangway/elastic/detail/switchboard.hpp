#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/channel.hpp>
#include <gangway/elastic/detail/descriptor_limit.hpp>
#include <gangway/elastic/detail/effects.hpp>

namespace gangway::detail::control {

/// The driver's listener and its connections, by number. Use it only on its context.
class switchboard {
 public:
  std::function<void(link_id, const std::vector<message>&)> on_messages;
  std::function<void(link_id)> on_closed;

  switchboard(asio::io_context& context, secret key, const std::string& address, std::uint16_t port, duration patience)
      : acceptor_{context}, pause_{context}, key_{std::move(key)}, patience_{patience} {
    try {
      acceptor_ = asio::ip::tcp::acceptor{context, resolve(address, port).front()};
    } catch (const std::system_error& refused) {
      fail(errc::system, "the driver cannot listen on {} port {}: {}", address, port, refused.code().message());
    }
    close_on_exec(acceptor_.native_handle());
    const auto bound = acceptor_.local_endpoint();
    address_ = join_address(bound.address().to_string(), bound.port());
    accept();
  }

  const std::string& address() const { return address_; }

  void send(link_id link, message what) {
    if (const auto found = links_.find(link); found != links_.end()) found->second->send(std::move(what));
  }
  void hang_up(link_id link) {
    if (const auto found = links_.find(link); found != links_.end()) std::shared_ptr {
        found->second
      } -> hang_up();
  }

  void shut() {
    acceptor_.close();
    pause_.cancel();
    for (const auto& [link, open] : std::map{links_}) open->hang_up();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](std::error_code problem, asio::ip::tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (!problem) {
        connect(std::move(socket));
        return accept();
      }
      pause_.expires_after(std::chrono::milliseconds{50});  // Until some descriptor is free again.
      pause_.async_wait([this](std::error_code cancelled) {
        if (!cancelled) accept();
      });
    });
  }

  void connect(asio::ip::tcp::socket socket) {
    allow_descriptors_for(links_.size());
    const link_id link = ++last_link_;
    const auto added = links_[link] = std::make_shared<channel>(std::move(socket), key_);
    added->on_messages = [this, link](const std::vector<message>& messages) { on_messages(link, messages); };
    added->on_closed = [this, link](const error& /*cause*/) {
      links_.erase(link);
      on_closed(link);
    };
    added->answer(patience_);
  }

  asio::ip::tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  secret key_;
  duration patience_;
  std::string address_;
  std::map<link_id, std::shared_ptr<channel>> links_;
  link_id last_link_ = 0;
};

}  // namespace gangway::detail::control
