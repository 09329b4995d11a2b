#pragma once

#include <algorithm>
#include <memory>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/transport/detail/connection_manager.hpp>

namespace gangway::detail {

/// The implementation of `transport::tcp`: one non-blocking socket for each peer in use, with TLS between machines.
class tcp_transport final : connection_manager::client {
 public:
  explicit tcp_transport(const membership& self) : connections_{self, open_listener(self)} {}

  std::string address() const { return connections_.address(); }
  void connect(int peer, const std::string& address) { connections_.connect_to(peer, address); }

  void disconnect(int peer) {
    connections_.disconnect(peer);
    std::erase(peers_, peer);
    std::erase(blocked_, peer);
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    const connection* const link = connections_.find(peer);
    if (link == nullptr) return 0;
    if (link->encryption) return send_encrypted(peer, *link, head, body);
    std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},  //
                                {const_cast<std::byte*>(body.data()), body.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t sent = ::sendmsg(link->socket.get(), &message, MSG_NOSIGNAL);
    // Leave the failure for the reading side to report, after the peer's last bytes.
    if (sent < 0 && !would_block()) return 0;
    if (sent < std::ssize(head) + std::ssize(body)) note_blocked(peer);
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
  using connection = connection_manager::connection;

  /// With this few sockets, reading each directly costs less than asking epoll which is ready and then reading it.
  static constexpr std::size_t max_peers_without_epoll = 2;
  static constexpr std::size_t staging_size = 128 << 10;
  /// Firewalls drop idle connections, and no heartbeat goes to a former neighbor, or to anybody between generations.
  static constexpr int keepalive_seconds = 15;

  static detail::descriptor open_listener(const membership& self) {
    const auto endpoint = resolve(self.address, 0).front();
    if (endpoint.address().is_unspecified()) {
      fail(errc::invalid_argument,
           "cannot listen on the wildcard address {}: set membership::address to one that other members can reach",
           self.address);
    }
    return listen_on(endpoint.address().to_string(), 0, self.options.ports);
  }

  void connected(int peer, bool /*outgoing*/) override {
    const auto set = [socket = connections_.socket(peer)](int level, int name, int value) {
      ::setsockopt(socket, level, name, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, keepalive_seconds);
    set(IPPROTO_TCP, TCP_KEEPINTVL, keepalive_seconds);
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    if (!staging_) staging_ = std::make_unique_for_overwrite<std::byte[]>(staging_size);
    peers_.push_back(peer);
  }

  void note_blocked(int peer) {
    if (std::ranges::find(blocked_, peer) == blocked_.end()) blocked_.push_back(peer);
  }

  /// A failure is left for the reading side to report.
  static channel::writer writer_to(const connection& link) {
    return [socket = link.socket.get()](channel::const_bytes output) -> std::size_t {
      return std::max<ssize_t>(::send(socket, output.data(), output.size(), MSG_NOSIGNAL), 0);
    };
  }

  [[gnu::noinline]] std::size_t send_encrypted(int peer, const connection& link, std::span<const std::byte> head,
                                               std::span<const std::byte> body) {
    const std::size_t sent = link.encryption->send(head, body, writer_to(link));
    if (!link.encryption->output().empty()) note_blocked(peer);
    return sent;
  }

  bool ready(int peer, inbox& sink) override {
    const connection& link = *connections_.find(peer);
    auto into = link.encryption ? std::span<std::byte>{} : sink.destination(peer);
    if (into.empty()) into = {staging_.get(), staging_size};
    const ssize_t count = ::recv(link.socket.get(), into.data(), into.size(), 0);
    if (count < 0 && would_block()) return false;
    if (count <= 0) {
      close(peer, describe_end(count), sink);
    } else if (!link.encryption) {
      sink.deliver(peer, into.first(count));
    } else if (const auto failure = deliver_through(*link.encryption, into.first(count), writer_to(link), sink, peer)) {
      close(peer, failure->what(), sink);
    }
    return true;
  }

  void close(int peer, std::string_view cause, inbox& sink) {
    connections_.close_connection(peer, cause, sink);
    std::erase(peers_, peer);
  }

  connection_manager connections_;
  std::vector<int> peers_, blocked_;
  poll_countdown full_poll_;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace gangway::detail
