#pragma once

#include <sys/uio.h>

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/ring.hpp>

namespace gangway::detail {

/// A random word in a member's private memory, which it clears when its buffers may no longer be read. Read along with
/// a buffer, it proves that the buffer was still on offer, and that the process number is not somebody else's by now.
using fetch_permit = std::atomic<std::uint64_t>;

/// One member's end of the memory that it shares with one peer. The socket beside it carries only knocks, to wake a
/// sleeper, and tells of the peer's death by closing.
class shm_channel {
 public:
  struct side {
    ring outgoing;
    std::uint64_t permit_address;
    std::uint64_t permit_value;
  };
  static constexpr std::size_t memory_size = 2 * sizeof(side);

  shm_channel(int peer, int socket, shared_memory memory, bool first, const fetch_permit& permit)
      : peer_{peer},
        socket_{socket},
        memory_{std::move(memory)},
        ours_{side_at(first ? 0 : 1)},
        theirs_{side_at(first ? 1 : 0)} {
    ours_.permit_address = reinterpret_cast<std::uintptr_t>(&permit);
    ours_.permit_value = permit;
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0) pid_ = credentials.pid;
  }

  std::size_t send(std::span<const std::byte> head, std::span<const std::byte> body) {
    const std::size_t offered = head.size() + body.size();
    // Bounded, so that a reader who keeps up cannot keep us from our own reading.
    for (std::size_t writes = 0; writes < burst && head.size() + body.size() > 0 && writer_.write(head, body);
         ++writes) {
      knock_if(ours_.outgoing.reader_asleep);
    }
    blocked_ = head.size() + body.size() > 0;
    return offered - head.size() - body.size();
  }

  bool receive(inbox& sink) {
    std::size_t reads = 0;
    while (reads < burst && reader_.read([&](std::span<const std::byte> bytes) { sink.deliver(peer_, bytes); }))
      ++reads;
    if (reads > 0) knock_if(theirs_.outgoing.writer_asleep);
    return reads > 0;
  }

  /// Asks for a knock when there is something to do. False if there is already.
  bool arm() {
    theirs_.outgoing.reader_asleep = true;
    if (blocked_) ours_.outgoing.writer_asleep = true;
    // Only once, since the sender may have given up on what it could not send.
    if (blocked_ && writer_.has_room()) return blocked_ = false;
    return !reader_.has_bytes();
  }

  void disarm() {
    theirs_.outgoing.reader_asleep.store(false, std::memory_order_relaxed);
    if (blocked_) ours_.outgoing.writer_asleep.store(false, std::memory_order_relaxed);
  }

  bool can_fetch() const { return pid_ > 0; }

  bool fetch(std::uint64_t address, std::span<std::byte> into) {
    std::uint64_t permit = 0;
    const std::array<iovec, 2> local{{{into.data(), into.size()}, {&permit, sizeof permit}}};
    const std::array<iovec, 2> remote{{{reinterpret_cast<void*>(address), into.size()},
                                       {reinterpret_cast<void*>(theirs_.permit_address), sizeof permit}}};
    const ssize_t count = ::process_vm_readv(pid_, local.data(), local.size(), remote.data(), remote.size(), 0);
    // Many hosts and containers forbid this. One refusal is enough.
    if (count < 0 && errno != EFAULT) pid_ = 0;
    return count == static_cast<ssize_t>(into.size() + sizeof permit) && permit != 0 && permit == theirs_.permit_value;
  }

 private:
  static constexpr std::size_t burst = ring::bulk_size / ring::longest_write;

  /// The fence pairs with the stores in `arm`: either the sleeper sees our work, or we see that it sleeps.
  void knock_if(std::atomic<bool>& asleep) const {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (asleep.load(std::memory_order_relaxed) && asleep.exchange(false)) ::send(socket_, "", 1, MSG_NOSIGNAL);
  }

  side& side_at(int index) const { return reinterpret_cast<side*>(memory_.data())[index]; }

  int peer_;
  int socket_;
  pid_t pid_ = 0;
  shared_memory memory_;
  side& ours_;
  side& theirs_;
  ring_writer writer_{ours_.outgoing};
  ring_reader reader_{theirs_.outgoing};
  bool blocked_ = false;
};

}  // namespace gangway::detail
