#pragma once

#include <sys/uio.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/ring.hpp>
#include <gangway/transport/detail/shared_memory.hpp>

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
  using region = std::array<side, 2>;

  shm_channel(int peer, int socket, const descriptor& memory, bool first, const fetch_permit& permit);

  std::size_t send(std::span<const std::byte> head, std::span<const std::byte> body);

  bool receive(inbox& sink);

  /// Asks for a knock when there is something to do. False if there is already.
  bool arm();

  void disarm();

  bool can_fetch() const { return pid_ > 0; }

  bool fetch(std::uint64_t address, std::span<std::byte> into);

 private:
  static constexpr std::size_t burst = ring::bulk_size / ring::longest_write;

  /// The fence pairs with the stores in `arm`: either the sleeper sees our work, or we see that it sleeps.
  void knock_if(std::atomic<bool>& asleep) const;

  int peer_;
  int socket_;
  pid_t pid_ = 0;
  mapping<region> region_;
  side& ours_;
  side& theirs_;
  ring_writer writer_{ours_.outgoing};
  ring_reader reader_{theirs_.outgoing};
  bool blocked_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/detail/shm_channel.ipp>
#endif
