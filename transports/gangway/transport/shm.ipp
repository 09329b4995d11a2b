#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/transport/shm.hpp>

namespace gangway::transport {

GANGWAY_INLINE std::size_t shm::send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
  return reaches(peer) ? channels_[peer]->send(head, body) : 0;
}

GANGWAY_INLINE bool shm::progress(inbox& sink) {
  if (std::exchange(armed_, false)) std::ranges::for_each(open_, &detail::shm_channel::disarm);
  bool moved = false;
  for (detail::shm_channel* each : open_) moved |= each->receive(sink);
  if (board_.busy() || awaited_ > 0 || full_poll_.due()) moved |= board_.poll(*this, sink);
  return moved;
}

GANGWAY_INLINE bool shm::arm() {
  armed_ = true;
  full_poll_.next_time();
  return board_.can_sleep() && std::ranges::all_of(open_, &detail::shm_channel::arm);
}

GANGWAY_INLINE bool shm::fetch(int peer, std::uint64_t address, std::span<std::byte> into) {
  return can_fetch(peer) && channels_[peer]->fetch(address, into);
}

GANGWAY_INLINE detail::socket_address shm::unnamed() {
  const sa_family_t family = AF_UNIX;
  return {&family, sizeof family};
}

GANGWAY_INLINE void shm::connected(int peer, bool we_called) {
  if (we_called) {
    ++awaited_;
    return;
  }
  const auto memory = detail::make_shared_memory(sizeof(detail::shm_channel::region));
  open(peer, memory, true);
  detail::descriptor_parcel{}.send(board_.socket(peer), memory.get());
}

GANGWAY_INLINE bool shm::ready(int peer, inbox& sink) {
  detail::descriptor_parcel parcel;
  std::array<char, 64> knocks;
  const int socket = board_.socket(peer);
  const ssize_t count = reaches(peer) ? ::recv(socket, knocks.data(), knocks.size(), 0) : parcel.receive(socket);
  if (count < 0 && detail::try_later()) return false;
  if (!reaches(peer)) --awaited_;
  if (count <= 0) {
    close(peer, detail::describe_end(count), sink);
  } else if (!reaches(peer)) {
    open(peer, parcel.take(), false);
  }
  return true;
}

GANGWAY_INLINE void shm::open(int peer, const detail::descriptor& memory, bool first) {
  channels_[peer] = std::make_unique<detail::shm_channel>(peer, board_.socket(peer), memory, first, permit_);
  open_.push_back(channels_[peer].get());
}

GANGWAY_INLINE void shm::close(int peer, const std::string& cause, inbox& sink) {
  if (const auto ended = std::move(channels_[peer])) {
    while (ended->receive(sink)) {
    }
    std::erase(open_, ended.get());
  }
  board_.close_connection(peer, cause, sink);
}

}  // namespace gangway::transport
