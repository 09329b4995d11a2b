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
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/port_range.hpp>

namespace gangway::detail {

/// A dual-stack socket shows an IPv4 address as `::ffff:a.b.c.d`, which no other host should be given.
asio::ip::address unmapped(const asio::ip::address& address);

/// The 16 bytes of an IPv6 address, without its interface, or of an IPv4 address mapped to IPv6.
asio::ip::address_v6::bytes_type ipv6_bytes(const asio::ip::address& address);

/// Accepts brackets, and converts an IPv4-mapped address to IPv4. Returns nothing if the text is not an IP address.
std::optional<asio::ip::address> parse_ip_address(std::string_view text);

/// The endpoints of an IP address or a host name. An address, bracketed or not, is taken as it is, without DNS.
std::vector<asio::ip::tcp::endpoint> resolve(const std::string& host, std::uint16_t port,
                                             deadline until = std::chrono::seconds{30});

/// Asio leaves sockets open across exec, so a child would keep them alive after this process has died.
inline void close_on_exec(int socket) { ::fcntl(socket, F_SETFD, FD_CLOEXEC); }

/// If nothing listens on a local port, the kernel may pick that same port as the source, and connect a socket to
/// itself. Closes such a socket so that the port is free at once, and returns whether it was one.
bool reset_if_self_connected(asio::ip::tcp::socket& socket);

/// A non-blocking socket that listens on an IP address, a name of this host, or `every_interface`. With port 0 it takes
/// a free one of `ports`. On `every_interface`, IPv4 peers appear as `::ffff:a.b.c.d`; `unmapped` converts those.
descriptor listen_on(const std::string& address, std::uint16_t port, port_range ports = {});

/// The same for Asio.
asio::ip::tcp::acceptor listen_on(asio::io_context& context, const std::string& address, std::uint16_t port,
                                  port_range ports = {});

/// Binds `count` sockets to free ones of `ports`, without listening, to keep the ports for another program.
std::vector<asio::ip::tcp::socket> reserve_ports(asio::io_context& context, const asio::ip::tcp& family, int count,
                                                 port_range ports);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/address.ipp>
#endif
