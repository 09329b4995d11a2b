// Which user holds the client's end of a TCP connection within this machine. Each call returns nothing if that end has
// been closed, or the kernel does not say.
#pragma once

#include <optional>

#include <sys/types.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// Converts an IPv4-mapped address to IPv4, and drops a link-local one's interface.
asio::ip::address plain_address(const asio::ip::address& address);

/// One lookup, in the kernel's `sock_diag`. Sandboxes such as gVisor lack that.
std::optional<uid_t> user_by_netlink(const asio::ip::tcp::endpoint& client, const asio::ip::tcp::endpoint& server);

/// Reads the list of all sockets, which takes milliseconds.
std::optional<uid_t> user_by_proc(const asio::ip::tcp::endpoint& client, const asio::ip::tcp::endpoint& server);

inline std::optional<uid_t> user_of_client(const asio::ip::tcp::endpoint& client,
                                           const asio::ip::tcp::endpoint& server) {
  const auto user = user_by_netlink(client, server);
  return user ? user : user_by_proc(client, server);
}

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/socket_user.ipp>
#endif
