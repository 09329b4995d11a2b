#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <fstream>

#include <fmt/ranges.h>
#include <unistd.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/torchrun/store_admission.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

/// Converts an IPv4-mapped address to IPv4, and drops a link-local one's interface.
inline asio::ip::address plain_address(const asio::ip::address& address) {
  if (address.is_v4()) return address;
  const asio::ip::address_v6 bare{address.to_v6().to_bytes()};
  if (bare.is_v4_mapped()) return asio::ip::make_address_v4(asio::ip::v4_mapped, bare);
  return bare;
}

/// An endpoint as /proc/net/tcp6 prints it, or /proc/net/tcp.
inline std::string as_in_socket_table(const asio::ip::tcp::endpoint& end, bool is_v6_table) {
  const auto address = end.address();
  const auto v6 = address.is_v6() ? address.to_v6() : asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4());
  const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(v6.to_bytes());
  return fmt::format("{:08X}:{:04X}", fmt::join(words.begin() + (is_v6_table ? 0 : 3), words.end(), ""), end.port());
}

/// The user who holds this machine's socket from `client` to `server`, if anybody still does.
inline std::optional<uid_t> user_of_socket(const asio::ip::tcp::endpoint& server,
                                           const asio::ip::tcp::endpoint& client) {
  constexpr std::size_t user_column = 7, inode_column = 9;
  for (const bool is_v6_table : {false, true}) {  // An IPv6 socket can connect to an IPv4 address.
    if (!is_v6_table && !plain_address(client.address()).is_v4()) continue;
    const auto ends = fmt::format(": {} {} ", as_in_socket_table(client, is_v6_table),  //
                                  as_in_socket_table(server, is_v6_table));
    std::ifstream table{is_v6_table ? "/proc/net/tcp6" : "/proc/net/tcp"};
    for (std::string line; std::getline(table, line);) {
      if (line.find(ends) == std::string::npos) continue;
      // A socket that was closed has no inode, and may be listed as root's.
      const auto columns = words_of(line);
      if (columns.size() > inode_column && columns[inode_column] != "0") {
        return parse_integer<uid_t>(columns[user_column]);
      }
    }
  }
  return std::nullopt;
}

GANGWAY_INLINE void store_admission::set_hosts(const std::vector<std::string>& addresses) {
  hosts_.emplace();
  for (const std::string& each : addresses) {
    if (const auto address = parse_ip_address(each)) hosts_->insert(*address);
  }
}

GANGWAY_INLINE store_admission::verdict store_admission::judge(const asio::ip::tcp::endpoint& server,
                                                               const asio::ip::tcp::endpoint& client) const {
  const auto address = plain_address(client.address());
  if (address == plain_address(server.address()) || is_own_address(address)) {
    return user_of_socket(server, client) == ::geteuid() ? verdict::admitted : verdict::other_user;
  }
  if (!hosts_) return verdict::not_yet_known;
  return hosts_->contains(address) ? verdict::admitted : verdict::other_host;
}

}  // namespace gangway::detail::control
