#pragma once

#include <tuple>

#include <gangway/core/detail/serialize/message_format.hpp>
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

  std::string address() const { return serialize(addresses{locality_, local_.address(), remote_.address()}); }

  void connect(int peer, const std::string& address) {
    const auto theirs = deserialize<addresses>(address);
    theirs.locality == locality_ ? local_.connect(peer, theirs.local) : remote_.connect(peer, theirs.remote);
  }

  void disconnect(int peer) {
    local_.disconnect(peer);
    remote_.disconnect(peer);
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
  void resume_fetching(std::uint64_t generation) { local_.resume_fetching(generation); }

 private:
  struct addresses {
    std::string locality, local, remote;

    auto fields() { return std::tie(locality, local, remote); }
  };

  std::string locality_;
  shm_transport local_;
  tcp_transport remote_;
  poll_set descriptors_;
};

}  // namespace gangway::detail
