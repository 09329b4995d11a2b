#pragma once

#include <unistd.h>

#include <gangway/launch/detail/torchrun/socket_user.hpp>
#include <gangway/launch/detail/torchrun/store_admission.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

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
    return user_of_client(client, server) == ::geteuid() ? verdict::admitted : verdict::other_user;
  }
  if (!hosts_) return verdict::not_yet_known;
  return hosts_->contains(address) ? verdict::admitted : verdict::other_host;
}

}  // namespace gangway::detail::control
