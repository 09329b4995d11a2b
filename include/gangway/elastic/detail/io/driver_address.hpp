#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// A driver's address. As text it is `host:port`, with an IPv6 host in brackets.
struct driver_address {
  std::string host;
  std::uint16_t port = 0;

  static driver_address parse(std::string_view text) {
    const auto parsed = parse_host_and_port(text);
    if (!parsed || !parsed->port) {
      fail(errc::invalid_argument, "invalid driver address {}: expected HOST:PORT", excerpt(text));
    }
    return {parsed->host, *parsed->port};
  }
};

}  // namespace gangway::detail::control
