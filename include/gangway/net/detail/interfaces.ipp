#pragma once

#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

inline asio::ip::address address_in(const sockaddr& socket) {
  asio::ip::tcp::endpoint endpoint;
  std::memcpy(endpoint.data(), &socket, socket.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
  return endpoint.address();
}

GANGWAY_INLINE std::vector<own_address> own_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) fail_system("cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list{first, ::freeifaddrs};
  std::vector<own_address> found;
  for (const int family : {AF_INET, AF_INET6}) {
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
      if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != family || (each->ifa_flags & IFF_UP) == 0) continue;
      const auto address = address_in(*each->ifa_addr);
      if (address.is_v4() || !address.to_v6().is_link_local()) found.push_back({each->ifa_name, address});
    }
  }
  return found;
}

GANGWAY_INLINE std::vector<own_address> addresses_to_offer() {
  std::vector<own_address> found;
  std::vector<own_address> for_containers;
  for (const own_address& own : own_addresses()) {
    const bool is_bridge = std::ranges::any_of(std::array{"docker", "br-", "virbr", "veth", "cni", "flannel", "podman"},
                                               [&](const char* prefix) { return own.interface.starts_with(prefix); });
    (is_bridge ? for_containers : found).push_back(own);
  }
  found.insert(found.end(), for_containers.begin(), for_containers.end());
  return found;
}

GANGWAY_INLINE bool is_own_address(const asio::ip::address& address) {
  const auto matches = [&](const own_address& own) { return own.address == address; };
  return address.is_loopback() || std::ranges::any_of(own_addresses(), matches);
}

GANGWAY_INLINE std::string loopback_address() {
  for (const auto& own : own_addresses()) {
    if (own.address.is_loopback()) return own.address.to_string();
  }
  fail(errc::system, "this host's loopback interface is down");
}

GANGWAY_INLINE bool is_loopback(std::string_view host) {
  const auto address = parse_ip_address(host);
  return address ? address->is_loopback() : lower_case(host) == "localhost";
}

GANGWAY_INLINE bool is_own_name(std::string_view name) {
  const std::string own = lower_case(own_host_name()) + '.';
  const std::string given = lower_case(name) + '.';
  return !parse_ip_address(name) && (own.starts_with(given) || given.starts_with(own));
}

GANGWAY_INLINE bool is_this_machine(const std::string& host) {
  const auto address = parse_ip_address(host);
  return address ? is_own_address(*address) : is_loopback(host) || is_own_name(host);
}

GANGWAY_INLINE std::optional<asio::ip::address> address_towards(const asio::ip::address& peer) {
  asio::ip::tcp::endpoint endpoint{peer, 9};
  const descriptor probe{::socket(endpoint.protocol().family(), SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  auto size = static_cast<socklen_t>(endpoint.size());
  if (::connect(probe.get(), endpoint.data(), size) != 0 || ::getsockname(probe.get(), endpoint.data(), &size) != 0) {
    return std::nullopt;
  }
  return endpoint.address();
}

}  // namespace gangway::detail
