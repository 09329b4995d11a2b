#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string>

#include <fmt/ranges.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/torchrun/socket_user.hpp>

namespace gangway::detail {

/// An address as the kernel holds it. An IPv4 address is mapped, and so is the last word.
inline std::array<std::uint32_t, 4> address_words(const asio::ip::address& address) {
  return std::bit_cast<std::array<std::uint32_t, 4>>(ipv6_bytes(address));
}

GANGWAY_INLINE asio::ip::address plain_address(const asio::ip::address& address) {
  return unmapped(asio::ip::address_v6{ipv6_bytes(address)});
}

GANGWAY_INLINE std::optional<uid_t> user_by_netlink(const asio::ip::tcp::endpoint& client,
                                                    const asio::ip::tcp::endpoint& server) {
  const bool is_v4 = plain_address(client.address()).is_v4();
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  request.body.sdiag_family = is_v4 ? AF_INET : AF_INET6;
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& wanted = request.body.id;
  wanted.idiag_sport = htons(client.port());
  wanted.idiag_dport = htons(server.port());
  const auto source = address_words(client.address()), destination = address_words(server.address());
  std::copy(source.begin() + (is_v4 ? 3 : 0), source.end(), wanted.idiag_src);
  std::copy(destination.begin() + (is_v4 ? 3 : 0), destination.end(), wanted.idiag_dst);
  std::ranges::fill(wanted.idiag_cookie, INET_DIAG_NOCOOKIE);

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  // The kernel has answered by the time that `send` returns.
  const descriptor kernel{::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG)};
  const bool has_reply = ::send(kernel.get(), &request, sizeof request, 0) == sizeof request &&
                         ::recv(kernel.get(), &reply, sizeof reply, 0) == sizeof reply &&
                         reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  // Without a connection, it finds a listener on the client's port. A closed socket has no inode, and may be root's.
  if (!has_reply || reply.body.id.idiag_dport != wanted.idiag_dport || reply.body.idiag_inode == 0) return std::nullopt;
  return reply.body.idiag_uid;
}

GANGWAY_INLINE std::optional<uid_t> user_by_proc(const asio::ip::tcp::endpoint& client,
                                                 const asio::ip::tcp::endpoint& server) {
  constexpr std::size_t user_column = 7, inode_column = 9;
  for (const bool is_v4 : {true, false}) {  // An IPv6 socket can connect to an IPv4 address.
    if (is_v4 && !plain_address(client.address()).is_v4()) continue;
    const auto listed = [is_v4](const asio::ip::tcp::endpoint& end) {
      const auto words = address_words(end.address());
      return fmt::format("{:08X}:{:04X}", fmt::join(words.begin() + (is_v4 ? 3 : 0), words.end(), ""), end.port());
    };
    const std::string ends = fmt::format(": {} {} ", listed(client), listed(server));
    std::ifstream table{is_v4 ? "/proc/net/tcp" : "/proc/net/tcp6"};
    for (std::string line; std::getline(table, line);) {
      if (line.find(ends) == std::string::npos) continue;
      const auto columns = words_of(line);
      if (columns.size() > inode_column && columns[inode_column] != "0") {
        return parse_integer<uid_t>(columns[user_column]);
      }
    }
  }
  return std::nullopt;
}

}  // namespace gangway::detail
