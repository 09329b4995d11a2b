#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// As an address to listen on: every interface, by IPv4 and IPv6.
inline constexpr const char* every_interface = "::";

/// Whether `name` can be a host name or an IP address without brackets: 1 to 255 ASCII letters, digits and `_ . - : %`.
/// It cannot start with `-`, since ssh and srun would take it for an option. This is the one rule for all host names.
bool is_host_name(std::string_view name);

struct host_and_port {
  std::string host;  ///< Without brackets.
  std::optional<std::uint16_t> port;
};

/// Parses `name`, `name:80`, `::1`, `[::1]` or `[::1]:80`. Returns nothing for anything else.
std::optional<host_and_port> parse_host_and_port(std::string_view text);

/// `host:port`, with an IPv6 host in brackets.
std::string join_address(std::string_view host, std::uint16_t port);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/host_and_port.ipp>
#endif
