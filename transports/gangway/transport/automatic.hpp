#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/api/topology.hpp>
#include <gangway/transport/shm.hpp>
#include <gangway/transport/tcp.hpp>

namespace gangway::transport {

/// Shared memory for the peers on this host, and TCP for the rest.
class automatic {
 public:
  static constexpr bool shares_memory = true;

  explicit automatic(const membership& self);

  std::string address() const;

  void connect(int peer, const std::string& address);

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body);

  bool progress(inbox& sink);

  bool arm();

  int descriptor() const { return either_.get(); }

  bool can_fetch(int peer) const { return near_.can_fetch(peer); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into) { return near_.fetch(peer, address, into); }
  void withdraw() { near_.withdraw(); }

 private:
  std::string locality_;
  shm near_;
  tcp far_;
  detail::poll_set either_;
};

}  // namespace gangway::transport

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/automatic.ipp>
#endif
