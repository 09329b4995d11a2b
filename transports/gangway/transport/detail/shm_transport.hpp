#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include <gangway/core/detail/random.hpp>
#include <gangway/group/detail/endpoint/peer_map.hpp>
#include <gangway/transport/detail/connection_manager.hpp>
#include <gangway/transport/detail/descriptor_passing.hpp>
#include <gangway/transport/detail/shm_channel.hpp>

namespace gangway::detail {

/// The implementation of `transport::shm`. Peers authenticate over a Unix socket, over which the accepting side then
/// passes the memory of their `shm_channel`.
class shm_transport final : connection_manager::client {
 public:
  static constexpr bool shares_memory = true;

  explicit shm_transport(const membership& self) : connections_{self, autobind_address(), "a Unix socket"} {}
  shm_transport(const shm_transport&) = delete;
  shm_transport& operator=(const shm_transport&) = delete;
  ~shm_transport() { withdraw(); }

  std::string address() const { return connections_.address(); }
  void connect(int peer, const std::string& address) { connections_.connect_to(peer, address); }

  void disconnect(int peer) {
    forget(peer);
    connections_.disconnect(peer);
  }

  /// Whether the stream to `peer` is open.
  bool reaches(int peer) const { return channels_.find(peer) != nullptr; }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    shm_channel* const channel = channels_.find(peer);
    return channel != nullptr ? channel->send(head, body) : 0;
  }

  bool progress(inbox& sink) {
    if (std::exchange(armed_, false)) std::ranges::for_each(open_, &shm_channel::disarm);
    bool moved = false;
    for (shm_channel* each : open_) moved |= each->receive(sink);
    if (connections_.busy() || !awaited_.empty() || full_poll_.due()) moved |= connections_.poll(*this, sink);
    return moved;
  }

  bool arm() {
    armed_ = true;
    full_poll_.force_next();
    return connections_.can_sleep() && std::ranges::all_of(open_, &shm_channel::arm);
  }

  int descriptor() const { return connections_.descriptor(); }

  bool can_fetch(int peer) const { return reaches(peer) && channels_.find(peer)->can_fetch(); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) {
    return can_fetch(peer) && channels_.find(peer)->fetch(address, into, token_offset_);
  }
  void withdraw() { token_ = 0; }
  void resume_fetching(std::uint64_t generation) {
    token_offset_ = 2 * generation;  // Even, so that the token is never 0.
    token_ = first_token_ + token_offset_;
  }

 private:
  /// Binding to this address picks a free name in the abstract namespace, which leaves no file behind.
  static socket_address autobind_address() {
    const sa_family_t family = AF_UNIX;
    return {&family, sizeof family};
  }

  void connected(int peer, bool outgoing) override {
    if (outgoing) {
      awaited_.push_back(peer);
      return;
    }
    const shared_memory created{"gangway", shm_channel::memory_size};
    open(peer, created.file(), true);
    descriptor_message{}.send(connections_.socket(peer), created.file().get());
  }

  bool ready(int peer, inbox& sink) override {
    descriptor_message message;
    std::array<char, 64> wakeups;
    const int socket = connections_.socket(peer);
    const ssize_t count = reaches(peer) ? ::recv(socket, wakeups.data(), wakeups.size(), 0) : message.receive(socket);
    if (count < 0 && would_block()) return false;
    if (!reaches(peer)) std::erase(awaited_, peer);
    if (count <= 0) {
      close(peer, describe_end(count), sink);
    } else if (!reaches(peer)) {
      open(peer, message.take(), false);
    }
    return true;
  }

  void open(int peer, const detail::descriptor& memory, bool first) {
    open_.push_back(&channels_.try_emplace(peer, peer, connections_.socket(peer), shared_memory{memory}, first, token_,
                                           first_token_));
  }

  void close(int peer, const std::string& cause, inbox& sink) {
    while (reaches(peer) && channels_.find(peer)->receive(sink)) {
    }
    forget(peer);
    connections_.close_connection(peer, cause, sink);
  }

  void forget(int peer) {
    std::erase(open_, channels_.find(peer));
    std::erase(awaited_, peer);
    channels_.erase(peer);
  }

  connection_manager connections_;
  peer_map<shm_channel> channels_;
  std::vector<shm_channel*> open_;
  /// The peers that have accepted our connection, but whose memory has not arrived yet.
  std::vector<int> awaited_;
  poll_countdown full_poll_;
  bool armed_ = false;
  const std::uint64_t first_token_ = std::bit_cast<std::uint64_t>(random_bytes<8>()) | 1U;
  std::uint64_t token_offset_ = 0;
  fetch_token token_ = first_token_;
};

}  // namespace gangway::detail
