#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/api/locality.hpp>
#include <gangway/transport/detail/shm_transport.hpp>
#include <gangway/transport/detail/tcp_transport.hpp>

namespace gangway::detail {

/// Shared memory for the peers on this host, and TCP for the rest.
class automatic_transport {
 public:
  static constexpr bool shares_memory = true;

  explicit automatic_transport(const membership& self) : locality_{locality(self)}, near_{self}, far_{self} {
    either_.add(near_.descriptor(), 0);
    either_.add(far_.descriptor(), 0);
  }

  std::string address() const { return wire_writer{}.put(locality_).put(near_.address()).put(far_.address()).bytes(); }

  void connect(int peer, const std::string& address) {
    wire_reader parts{address};
    const bool is_near = parts.take_text() == locality_;
    const std::string near_address{parts.take_text()};
    is_near ? near_.connect(peer, near_address) : far_.connect(peer, std::string{parts.take_text()});
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    return near_.reaches(peer) ? near_.send(peer, head, body) : far_.send(peer, head, body);
  }

  bool progress(inbox& sink) {
    const bool moved = near_.progress(sink);
    return far_.progress(sink) || moved;
  }

  bool arm() {
    const bool far_is_quiet = far_.arm();
    return near_.arm() && far_is_quiet;
  }

  int descriptor() const { return either_.get(); }

  bool can_fetch(int peer) const { return near_.can_fetch(peer); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) { return near_.fetch(peer, address, into); }
  void withdraw() { near_.withdraw(); }

 private:
  std::string locality_;
  shm_transport near_;
  tcp_transport far_;
  poll_set either_;
};

}  // namespace gangway::detail
