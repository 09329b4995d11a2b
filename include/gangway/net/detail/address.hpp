#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>  // Asio 1.22 uses std::exchange without including it
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <fcntl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

/// Accepts brackets, and converts an IPv4-mapped address to IPv4. Returns nothing if the text is not an IP address.
std::optional<asio::ip::address> parse_ip_address(std::string_view text);

/// The endpoints of an IP address or a host name. An address, bracketed or not, is taken as it is, without DNS.
std::vector<asio::ip::tcp::endpoint> resolve(const std::string& host, std::uint16_t port,
                                             deadline until = std::chrono::seconds{30});

/// Asio leaves sockets open across exec, so a child would keep them alive after this process has died.
inline void close_on_exec(int socket) { ::fcntl(socket, F_SETFD, FD_CLOEXEC); }

/// Listens on an IP address, a name of this host, or `every_interface`. With port 0 the system picks a free one.
/// On `every_interface`, IPv4 peers appear as `::ffff:a.b.c.d`; `parse_ip_address` converts those.
asio::ip::tcp::acceptor listen_on(asio::io_context& context, const std::string& address, std::uint16_t port);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/address.ipp>
#endif
