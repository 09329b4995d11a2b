#pragma once

#include <algorithm>
#include <memory>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/transport/detail/connection_manager.hpp>

namespace gangway::transport {

/// Joins processes on any hosts, over IPv4 or IPv6: one connection for each pair that talks, made on first use.
/// It listens on `membership::address`, at a port that the system picks.
class tcp final : detail::connection_manager::client {
 public:
  explicit tcp(const membership& self) : board_{self, listening_address(self), self.address} {}

  std::string address() const { return board_.address(); }
  void connect(int peer, const std::string& address) { board_.call(peer, address); }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body);

  bool progress(inbox& sink);

  bool arm();

  int descriptor() const { return board_.descriptor(); }

 private:
  /// With so few sockets, trying each costs less than asking which is ready and then reading it.
  static constexpr std::size_t most_read_blindly = 2;
  static constexpr std::size_t staging_size = 128 << 10;

  static detail::socket_address listening_address(const membership& self);

  void connected(int peer, bool we_called) override;

  bool ready(int peer, inbox& sink) override;

  detail::connection_manager board_;
  std::vector<int> peers_, blocked_;
  detail::occasionally full_poll_;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace gangway::transport

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/tcp.ipp>
#endif
