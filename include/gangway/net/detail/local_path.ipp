#pragma once

#include <algorithm>

#include <sys/socket.h>
#include <unistd.h>

#include <gangway/core/detail/os/boot_id.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/local_path.hpp>

namespace gangway::detail {

inline std::array<char, 64> own_network_id() {
  std::array<char, 64> id{};
  const std::size_t used = boot_id().copy(id.data(), id.size());
  // Without /proc, the addresses alone decide.
  [[maybe_unused]] const auto length = ::readlink("/proc/self/ns/net", id.data() + used, id.size() - used);
  return id;
}

inline local_path::end path_end_of(const asio::ip::tcp::endpoint& endpoint) {
  return {ipv6_bytes(endpoint.address()), endpoint.port()};
}

GANGWAY_INLINE local_path local_path::of(int socket, bool is_client) {
  asio::ip::tcp::endpoint own, peer;
  auto own_size = static_cast<socklen_t>(own.capacity());
  auto peer_size = own_size;
  if (::getsockname(socket, own.data(), &own_size) != 0) return {};
  if (own.data()->sa_family == AF_UNIX) return {.family = AF_UNIX};
  if (::getpeername(socket, peer.data(), &peer_size) != 0) return {};
  if (!unmapped(peer.address()).is_loopback() && peer.address() != own.address()) return {};
  static const std::array<char, 64> network = own_network_id();
  return {AF_INET6, network, path_end_of(is_client ? own : peer), path_end_of(is_client ? peer : own)};
}

}  // namespace gangway::detail
