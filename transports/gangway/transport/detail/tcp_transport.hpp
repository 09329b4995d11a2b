#pragma once

#include <algorithm>
#include <memory>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/transport/detail/connection_manager.hpp>

namespace gangway::detail {

/// The implementation of `transport::tcp`: one non-blocking socket for each peer in use.
class tcp_transport final : connection_manager::client {
 public:
  explicit tcp_transport(const membership& self) : connections_{self, listening_address(self), self.address} {}

  std::string address() const { return connections_.address(); }
  void connect(int peer, const std::string& address) { connections_.connect_to(peer, address); }

  void disconnect(int peer) {
    connections_.disconnect(peer);
    std::erase(peers_, peer);
    std::erase(blocked_, peer);
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    const int socket = connections_.socket(peer);
    if (socket < 0) return 0;
    std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},  //
                                {const_cast<std::byte*>(body.data()), body.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t sent = ::sendmsg(socket, &message, MSG_NOSIGNAL);
    // Leave the failure for the reading side to report, after the peer's last bytes.
    if (sent < 0 && !would_block()) return 0;
    if (sent < std::ssize(head) + std::ssize(body) && std::ranges::find(blocked_, peer) == blocked_.end()) {
      blocked_.push_back(peer);
    }
    return std::max<ssize_t>(sent, 0);
  }

  bool progress(inbox& sink) {
    if (peers_.size() > max_peers_without_epoll || connections_.busy() || full_poll_.due()) {
      return connections_.poll(*this, sink);
    }
    bool moved = false;
    for (std::size_t left = peers_.size(); left > 0; --left) moved |= ready(peers_[left - 1], sink);
    return moved;
  }

  bool arm() {
    full_poll_.force_next();
    for (const int peer : std::exchange(blocked_, {})) {
      if (connections_.socket(peer) >= 0) connections_.await_room(peer);
    }
    return connections_.can_sleep();
  }

  int descriptor() const { return connections_.descriptor(); }

 private:
  /// With this few sockets, reading each directly costs less than asking epoll which is ready and then reading it.
  static constexpr std::size_t max_peers_without_epoll = 2;
  static constexpr std::size_t staging_size = 128 << 10;

  static socket_address listening_address(const membership& self) {
    const auto endpoint = resolve(self.address, 0).front();
    if (endpoint.address().is_unspecified()) {
      fail(errc::invalid_argument,
           "cannot listen on the wildcard address {}: set membership::address to one that other members can reach",
           self.address);
    }
    return {endpoint.data(), endpoint.size()};
  }

  void connected(int peer, bool /*outgoing*/) override {
    const int on = 1;
    ::setsockopt(connections_.socket(peer), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (!staging_) staging_ = std::make_unique_for_overwrite<std::byte[]>(staging_size);
    peers_.push_back(peer);
  }

  bool ready(int peer, inbox& sink) override {
    auto into = sink.destination(peer);
    if (into.empty()) into = {staging_.get(), staging_size};
    const ssize_t count = ::recv(connections_.socket(peer), into.data(), into.size(), 0);
    if (count < 0 && would_block()) return false;
    if (count > 0) {
      sink.deliver(peer, into.first(count));
    } else {
      connections_.close_connection(peer, describe_end(count), sink);
      std::erase(peers_, peer);
    }
    return true;
  }

  connection_manager connections_;
  std::vector<int> peers_, blocked_;
  poll_countdown full_poll_;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace gangway::detail
