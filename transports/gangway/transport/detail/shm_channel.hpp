#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/shm_ring.hpp>

namespace gangway::detail {

/// A random word in a member's private memory, which it clears when its buffers may no longer be read. A peer fetches
/// it together with a buffer. That proves that the buffer was still valid, and that the PID has not been reused.
using fetch_token = std::atomic<std::uint64_t>;

/// One member's end of the two rings that it shares with one peer. The accompanying socket carries only wake-up bytes,
/// and signals the peer's death by closing.
class shm_channel {
 public:
  struct side {
    ring outgoing;
    std::uint64_t token_address;
    std::uint64_t token_value;
  };
  static constexpr std::size_t memory_size = 2 * sizeof(side);

  shm_channel(int peer, int socket, shared_memory memory, bool first, const fetch_token& token,
              std::uint64_t first_token)
      : peer_{peer},
        socket_{socket},
        memory_{std::move(memory)},
        ours_{side_at(first ? 0 : 1)},
        theirs_{side_at(first ? 1 : 0)} {
    ours_.token_address = reinterpret_cast<std::uintptr_t>(&token);
    ours_.token_value = first_token;
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0) pid_ = credentials.pid;
  }

  std::size_t send(std::span<const std::byte> head, std::span<const std::byte> body) {
    const std::size_t offered = head.size() + body.size();
    // Bounded, so that a reader that keeps up cannot starve our own reading.
    for (std::size_t writes = 0; writes < burst && head.size() + body.size() > 0 && writer_.write(head, body);
         ++writes) {
      wake_if(ours_.outgoing.reader_asleep);
    }
    blocked_ = head.size() + body.size() > 0;
    return offered - head.size() - body.size();
  }

  bool receive(inbox& sink) {
    std::size_t reads = 0;
    while (reads < burst && reader_.read([&](std::span<const std::byte> bytes) { sink.deliver(peer_, bytes); }))
      ++reads;
    if (reads > 0) wake_if(theirs_.outgoing.writer_asleep);
    return reads > 0;
  }

  /// Asks the peer for a wake-up byte when there is work to do. Returns false if there already is.
  bool arm() {
    theirs_.outgoing.reader_asleep = true;
    if (blocked_) ours_.outgoing.writer_asleep = true;
    // Report the room only once, because the sender may have given up on what it could not send.
    if (blocked_ && writer_.has_room()) return blocked_ = false;
    return !reader_.has_bytes();
  }

  void disarm() {
    theirs_.outgoing.reader_asleep.store(false, std::memory_order_relaxed);
    if (blocked_) ours_.outgoing.writer_asleep.store(false, std::memory_order_relaxed);
  }

  bool can_fetch() const { return pid_ > 0; }

  /// The peer's token must be its first plus `token_offset`, which differs between generations.
  bool fetch(std::uint64_t address, std::span<std::byte> into, std::uint64_t token_offset) {
    std::uint64_t token = 0;
    const std::array<iovec, 2> local{{{into.data(), into.size()}, {&token, sizeof token}}};
    const std::array<iovec, 2> remote{{{reinterpret_cast<void*>(address), into.size()},
                                       {reinterpret_cast<void*>(theirs_.token_address), sizeof token}}};
    const ssize_t count = ::process_vm_readv(pid_, local.data(), local.size(), remote.data(), remote.size(), 0);
    // Many hosts and containers forbid process_vm_readv, so stop trying after the first refusal.
    if (count < 0 && errno != EFAULT) pid_ = 0;
    return count == static_cast<ssize_t>(into.size() + sizeof token) && token != 0 &&
           token == theirs_.token_value + token_offset;
  }

 private:
  static constexpr std::size_t burst = ring::bulk_size / ring::max_write_size;

  /// The fence pairs with the stores in `arm`: either the sleeper sees our work, or we see that it sleeps.
  void wake_if(std::atomic<bool>& asleep) const {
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
