#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/transport/detail/shm_channel.hpp>

namespace gangway::detail {

GANGWAY_INLINE shm_channel::shm_channel(int peer, int socket, const descriptor& memory, bool first,
                                        const fetch_permit& permit)
    : peer_{peer},
      socket_{socket},
      region_{map_shared<region>(memory)},
      ours_{(*region_)[first ? 0 : 1]},
      theirs_{(*region_)[first ? 1 : 0]} {
  ours_.permit_address = reinterpret_cast<std::uintptr_t>(&permit);
  ours_.permit_value = permit;
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0) pid_ = credentials.pid;
}

GANGWAY_INLINE std::size_t shm_channel::send(std::span<const std::byte> head, std::span<const std::byte> body) {
  const std::size_t offered = head.size() + body.size();
  // Bounded, so that a reader who keeps up cannot keep us from our own reading.
  for (std::size_t writes = 0; writes < burst && head.size() + body.size() > 0 && writer_.write(head, body); ++writes) {
    knock_if(ours_.outgoing.reader_asleep);
  }
  blocked_ = head.size() + body.size() > 0;
  return offered - head.size() - body.size();
}

GANGWAY_INLINE bool shm_channel::receive(inbox& sink) {
  std::size_t reads = 0;
  while (reads < burst && reader_.read([&](std::span<const std::byte> bytes) { sink.deliver(peer_, bytes); })) ++reads;
  if (reads > 0) knock_if(theirs_.outgoing.writer_asleep);
  return reads > 0;
}

GANGWAY_INLINE bool shm_channel::arm() {
  theirs_.outgoing.reader_asleep = true;
  if (blocked_) ours_.outgoing.writer_asleep = true;
  // Only once, since the sender may have given up on what it could not send.
  if (blocked_ && writer_.has_room()) return blocked_ = false;
  return !reader_.has_bytes();
}

GANGWAY_INLINE void shm_channel::disarm() {
  theirs_.outgoing.reader_asleep.store(false, std::memory_order_relaxed);
  if (blocked_) ours_.outgoing.writer_asleep.store(false, std::memory_order_relaxed);
}

GANGWAY_INLINE bool shm_channel::fetch(std::uint64_t address, std::span<std::byte> into) {
  std::uint64_t permit = 0;
  const std::array<iovec, 2> local{{{into.data(), into.size()}, {&permit, sizeof permit}}};
  const std::array<iovec, 2> remote{{{reinterpret_cast<void*>(address), into.size()},
                                     {reinterpret_cast<void*>(theirs_.permit_address), sizeof permit}}};
  const ssize_t count = ::process_vm_readv(pid_, local.data(), local.size(), remote.data(), remote.size(), 0);
  // Many hosts and containers forbid this. One refusal is enough.
  if (count < 0 && errno != EFAULT) pid_ = 0;
  return count == static_cast<ssize_t>(into.size() + sizeof permit) && permit != 0 && permit == theirs_.permit_value;
}

GANGWAY_INLINE void shm_channel::knock_if(std::atomic<bool>& asleep) const {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (asleep.load(std::memory_order_relaxed) && asleep.exchange(false)) ::send(socket_, "", 1, MSG_NOSIGNAL);
}

}  // namespace gangway::detail
