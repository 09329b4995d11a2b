#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/transport/tcp.hpp>

namespace gangway::transport {

GANGWAY_INLINE std::size_t tcp::send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
  const int socket = board_.socket(peer);
  if (socket < 0) return 0;
  std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},  //
                              {const_cast<std::byte*>(body.data()), body.size()}}};
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  const ssize_t sent = ::sendmsg(socket, &message, MSG_NOSIGNAL);
  // A failure is left for the reading side to report, after the peer's last bytes.
  if (sent < 0 && !detail::try_later()) return 0;
  if (sent < std::ssize(head) + std::ssize(body) && std::ranges::find(blocked_, peer) == blocked_.end()) {
    blocked_.push_back(peer);
  }
  return std::max<ssize_t>(sent, 0);
}

GANGWAY_INLINE bool tcp::progress(inbox& sink) {
  if (peers_.size() > most_read_blindly || board_.busy() || full_poll_.due()) return board_.poll(*this, sink);
  bool moved = false;
  for (std::size_t left = peers_.size(); left > 0; --left) moved |= ready(peers_[left - 1], sink);
  return moved;
}

GANGWAY_INLINE bool tcp::arm() {
  full_poll_.next_time();
  for (const int peer : std::exchange(blocked_, {})) {
    if (board_.socket(peer) >= 0) board_.await_room(peer);
  }
  return board_.can_sleep();
}

GANGWAY_INLINE detail::socket_address tcp::listening_address(const membership& self) {
  const auto endpoint = detail::resolve(self.address, 0).front();
  if (endpoint.address().is_unspecified()) {
    detail::fail(errc::invalid_argument, "a member needs an address that others can reach, not {}", self.address);
  }
  return {endpoint.data(), endpoint.size()};
}

GANGWAY_INLINE void tcp::connected(int peer, bool /*we_called*/) {
  const int on = 1;
  ::setsockopt(board_.socket(peer), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (!staging_) staging_ = std::make_unique_for_overwrite<std::byte[]>(staging_size);
  peers_.push_back(peer);
}

GANGWAY_INLINE bool tcp::ready(int peer, inbox& sink) {
  auto into = sink.destination(peer);
  if (into.empty()) into = {staging_.get(), staging_size};
  const ssize_t count = ::recv(board_.socket(peer), into.data(), into.size(), 0);
  if (count < 0 && detail::try_later()) return false;
  if (count > 0) {
    sink.deliver(peer, into.first(count));
  } else {
    board_.close_connection(peer, detail::describe_end(count), sink);
    std::erase(peers_, peer);
  }
  return true;
}

}  // namespace gangway::transport
