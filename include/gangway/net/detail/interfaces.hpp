#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/address.hpp>

// This host's IP addresses, read from its interfaces, since its name may not resolve, or may resolve to loopback.
namespace gangway::detail {

struct own_address {
  std::string interface;
  asio::ip::address address;
};

/// The addresses of the interfaces that are up, IPv4 first. Link-local IPv6 is omitted, as other hosts cannot use it.
std::vector<own_address> own_addresses();

/// The same, in the order to advertise them: container and virtual machine bridges come last.
std::vector<own_address> addresses_to_offer();

bool is_own_address(const asio::ip::address& address);

/// 127.0.0.1, or ::1 on a host that has no IPv4 at all.
std::string loopback_address();

/// Whether `host` is `localhost` or a loopback address. Nothing is resolved.
bool is_loopback(std::string_view host);

/// Whether this is the host's name, with or without its domain. Nothing is resolved.
bool is_own_name(std::string_view name);

/// Whether a host is known to be this machine without a DNS lookup. Every loopback address counts, so that one
/// machine can act as several hosts.
bool is_this_machine(const std::string& host);

/// This host's address on the route to `peer`, if there is a route. No packet is sent.
std::optional<asio::ip::address> address_towards(const asio::ip::address& peer);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/interfaces.ipp>
#endif
