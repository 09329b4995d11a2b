#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/api/locality.hpp>
#include <gangway/transport/detail/shm_transport.hpp>
#include <gangway/transport/detail/tcp_transport.hpp>

namespace gangway::detail {

/// The implementation of `transport::automatic`: picks shared memory or TCP for each peer, by comparing localities.
class automatic_transport {
 public:
  static constexpr bool shares_memory = true;

  explicit automatic_transport(const membership& self) : locality_{locality(self)}, local_{self}, remote_{self} {
    descriptors_.add(local_.descriptor(), 0);
    descriptors_.add(remote_.descriptor(), 0);
  }

  std::string address() const {
    return wire_writer{}.put(locality_).put(local_.address()).put(remote_.address()).bytes();
  }

  void connect(int peer, const std::string& address) {
    wire_reader parts{address};
    const bool is_local = parts.take_text() == locality_;
    const std::string local_address{parts.take_text()};
    is_local ? local_.connect(peer, local_address) : remote_.connect(peer, std::string{parts.take_text()});
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    return local_.reaches(peer) ? local_.send(peer, head, body) : remote_.send(peer, head, body);
  }

  bool progress(inbox& sink) {
    const bool moved = local_.progress(sink);
    return remote_.progress(sink) || moved;
  }

  bool arm() {
    const bool remote_is_idle = remote_.arm();
    return local_.arm() && remote_is_idle;
  }

  int descriptor() const { return descriptors_.get(); }

  bool can_fetch(int peer) const { return local_.can_fetch(peer); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) { return local_.fetch(peer, address, into); }
  void withdraw() { local_.withdraw(); }

 private:
  std::string locality_;
  shm_transport local_;
  tcp_transport remote_;
  poll_set descriptors_;
};

}  // namespace gangway::detail
