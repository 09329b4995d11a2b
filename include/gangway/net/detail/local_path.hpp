#pragma once

#include <array>
#include <cstdint>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// One end's view of a connection that does not leave its machine. If both ends have the same view, they hold the two
/// sockets of one connection in one kernel: no network, tunnel or proxy is between them.
struct local_path {
  struct end {
    std::array<unsigned char, 16> address{};
    std::uint16_t port = 0;

    bool operator==(const end&) const = default;
  };

  std::uint16_t family = 0;        ///< 0 if the connection may leave the machine.
  std::array<char, 64> network{};  ///< The boot ID and the network namespace.
  end client, server;

  /// The view of a connected socket, at the end that has called `connect` or at the other.
  static local_path of(int socket, bool is_client);

  bool is_same_as(const local_path& other) const { return family != 0 && *this == other; }
  bool operator==(const local_path&) const = default;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/local_path.ipp>
#endif
