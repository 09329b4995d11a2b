#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include <gangway/transport/detail/connection_manager.hpp>
#include <gangway/transport/detail/descriptor_passing.hpp>
#include <gangway/transport/detail/shm_channel.hpp>

namespace gangway::detail {

/// Joins processes on one host through shared memory: two lock-free rings for each pair that talks, made on first use.
/// Large messages are copied once, straight out of the sender's memory, where the host allows that.
class shm_transport final : connection_manager::client {
 public:
  static constexpr bool shares_memory = true;

  explicit shm_transport(const membership& self) : board_{self, unnamed(), "a local socket"}, channels_(self.size) {}
  shm_transport(const shm_transport&) = delete;
  shm_transport& operator=(const shm_transport&) = delete;
  ~shm_transport() { withdraw(); }

  std::string address() const { return board_.address(); }
  void connect(int peer, const std::string& address) { board_.call(peer, address); }

  /// Whether the stream to `peer` is open.
  bool reaches(int peer) const { return channels_[peer] != nullptr; }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    return reaches(peer) ? channels_[peer]->send(head, body) : 0;
  }

  bool progress(inbox& sink) {
    if (std::exchange(armed_, false)) std::ranges::for_each(open_, &shm_channel::disarm);
    bool moved = false;
    for (shm_channel* each : open_) moved |= each->receive(sink);
    if (board_.busy() || awaited_ > 0 || full_poll_.due()) moved |= board_.poll(*this, sink);
    return moved;
  }

  bool arm() {
    armed_ = true;
    full_poll_.next_time();
    return board_.can_sleep() && std::ranges::all_of(open_, &shm_channel::arm);
  }

  int descriptor() const { return board_.descriptor(); }

  bool can_fetch(int peer) const { return reaches(peer) && channels_[peer]->can_fetch(); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) {
    return can_fetch(peer) && channels_[peer]->fetch(address, into);
  }
  void withdraw() { permit_ = 0; }

 private:
  /// Binding to this gets a free name in the abstract namespace, which leaves no file behind.
  static socket_address unnamed() {
    const sa_family_t family = AF_UNIX;
    return {&family, sizeof family};
  }

  void connected(int peer, bool we_called) override {
    if (we_called) {
      ++awaited_;
      return;
    }
    const shared_memory created{"gangway", shm_channel::memory_size};
    open(peer, created.file(), true);
    detail::descriptor_parcel{}.send(board_.socket(peer), created.file().get());
  }

  bool ready(int peer, inbox& sink) override {
    detail::descriptor_parcel parcel;
    std::array<char, 64> knocks;
    const int socket = board_.socket(peer);
    const ssize_t count = reaches(peer) ? ::recv(socket, knocks.data(), knocks.size(), 0) : parcel.receive(socket);
    if (count < 0 && try_later()) return false;
    if (!reaches(peer)) --awaited_;
    if (count <= 0) {
      close(peer, describe_end(count), sink);
    } else if (!reaches(peer)) {
      open(peer, parcel.take(), false);
    }
    return true;
  }

  void open(int peer, const detail::descriptor& memory, bool first) {
    channels_[peer] = std::make_unique<shm_channel>(peer, board_.socket(peer), shared_memory{memory}, first, permit_);
    open_.push_back(channels_[peer].get());
  }

  void close(int peer, const std::string& cause, inbox& sink) {
    if (const auto ended = std::move(channels_[peer])) {
      while (ended->receive(sink)) {
      }
      std::erase(open_, ended.get());
    }
    board_.close_connection(peer, cause, sink);
  }

  connection_manager board_;
  std::vector<std::unique_ptr<shm_channel>> channels_;
  std::vector<shm_channel*> open_;
  /// Peers that have taken our call, and whose memory is on its way.
  int awaited_ = 0;
  occasionally full_poll_;
  bool armed_ = false;
  fetch_permit permit_ = std::bit_cast<std::uint64_t>(random_bytes<8>()) | 1U;
};

}  // namespace gangway::detail
