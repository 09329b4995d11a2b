#pragma once

#include <algorithm>
#include <bit>

#include <netinet/in.h>
#include <sys/socket.h>

#include <gangway/core/detail/random.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

GANGWAY_INLINE asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

GANGWAY_INLINE asio::ip::address_v6::bytes_type ipv6_bytes(const asio::ip::address& address) {
  if (address.is_v6()) return address.to_v6().to_bytes();
  return asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4()).to_bytes();
}

GANGWAY_INLINE std::optional<asio::ip::address> parse_ip_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::error_code problem;
  const auto address = asio::ip::make_address(std::string{text}, problem);
  return problem ? std::nullopt : std::optional{unmapped(address)};
}

GANGWAY_INLINE std::vector<asio::ip::tcp::endpoint> resolve(const std::string& host, std::uint16_t port,
                                                            deadline until) {
  if (const auto literal = parse_ip_address(host)) return {{*literal, port}};
  // Asio's async_resolve would not do: its context waits for the name server when it is destroyed.
  const auto result = call_with_deadline(until, [host, port] {
    asio::io_context context;
    std::error_code problem;
    std::vector<asio::ip::tcp::endpoint> found;
    for (const auto& entry :
         asio::ip::tcp::resolver{context}.resolve(host, "0", asio::ip::tcp::resolver::numeric_service, problem)) {
      found.emplace_back(unmapped(entry.endpoint().address()), port);
    }
    return std::pair{found, problem};
  });
  if (!result) fail(errc::timed_out, "cannot resolve the host name {:?}: timed out", host);
  const auto& [found, problem] = *result;
  if (found.empty()) fail(errc::bad_input, "cannot resolve the host name {:?}: {}", host, problem.message());
  return found;
}

GANGWAY_INLINE bool reset_if_self_connected(asio::ip::tcp::socket& socket) {
  std::error_code problem;
  const auto own = socket.local_endpoint(problem);
  if (problem || socket.remote_endpoint(problem) != own) return false;
  socket.set_option(asio::socket_base::linger{true, 0}, problem);
  socket.close(problem);
  return true;
}

/// Each port of a range once, from a random start, so that a host's processes seldom try the same ones.
inline std::vector<std::uint16_t> ports_to_try(port_range ports) {
  ports.validate();
  std::vector<std::uint16_t> all;
  for (int port = ports.first; port <= ports.last; ++port) all.push_back(static_cast<std::uint16_t>(port));
  const std::size_t start = std::bit_cast<std::uint32_t>(random_bytes<4>()) % all.size();
  std::ranges::rotate(all, all.begin() + static_cast<std::ptrdiff_t>(start));
  return all;
}

[[noreturn]] inline void fail_no_free_port(port_range ports) {
  fail(errc::system, "too few of the ports {}-{} are free on this host: give a wider --port-range", ports.first,
       ports.last);
}

/// Returns nothing, and sets `problem`, on failure.
inline descriptor try_listen(const asio::ip::tcp::endpoint& endpoint, std::error_code& problem) {
  descriptor socket{::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  const auto set = [&](int level, int name, int value) {
    return ::setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
  };
  const bool listens = socket && set(SOL_SOCKET, SO_REUSEADDR, 1) &&
                       (endpoint.address().is_v4() || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
                       ::bind(socket.get(), endpoint.data(), static_cast<socklen_t>(endpoint.size())) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  problem.assign(listens ? 0 : errno, std::system_category());
  return listens ? std::move(socket) : descriptor{};
}

GANGWAY_INLINE descriptor listen_on(const std::string& address, std::uint16_t port, port_range ports) {
  auto endpoints = resolve(address, port);
  const bool everywhere = endpoints.front().address() == asio::ip::address_v6::any();
  if (everywhere) endpoints.emplace_back(asio::ip::address_v4::any(), port);
  const auto candidates = port != 0 ? std::vector{port} : ports_to_try(ports);
  std::error_code problem;
  for (const auto& endpoint : endpoints) {
    for (const std::uint16_t candidate : candidates) {
      if (descriptor socket = try_listen({endpoint.address(), candidate}, problem)) return socket;
      if (problem != std::errc::address_in_use && problem != std::errc::permission_denied) break;
    }
    // Falling back to IPv4 on a kernel that has IPv6 would silently exclude IPv6 peers.
    if (everywhere && problem != std::errc::address_family_not_supported) break;
  }
  if (port == 0 && !ports.is_any() && problem == std::errc::address_in_use) fail_no_free_port(ports);
  fail(errc::system, "cannot listen on {} port {}: {}", address, port, describe_error(problem));
}

GANGWAY_INLINE asio::ip::tcp::acceptor listen_on(asio::io_context& context, const std::string& address,
                                                 std::uint16_t port, port_range ports) {
  descriptor socket = listen_on(address, port, ports);
  asio::ip::tcp::endpoint bound;
  auto size = static_cast<socklen_t>(bound.capacity());
  if (::getsockname(socket.get(), bound.data(), &size) != 0) fail_system("cannot get the address of a socket");
  asio::ip::tcp::acceptor acceptor{context, bound.protocol(), socket.get()};
  socket.release();
  return acceptor;
}

GANGWAY_INLINE std::vector<asio::ip::tcp::socket> reserve_ports(asio::io_context& context, const asio::ip::tcp& family,
                                                                int count, port_range ports) {
  std::vector<asio::ip::tcp::socket> reserved;
  auto candidates = ports.is_any() ? std::vector<std::uint16_t>(count) : ports_to_try(ports);
  // A port with only closed connections left on it needs SO_REUSEADDR, which lets others bind it too. So it comes last.
  for (const bool reuses : {false, true}) {
    for (const std::uint16_t port : std::exchange(candidates, {})) {
      if (std::ssize(reserved) == count) break;
      asio::ip::tcp::socket socket{context, family};
      close_on_exec(socket.native_handle());
      socket.set_option(asio::socket_base::reuse_address{reuses});
      std::error_code problem;
      socket.bind({family, port}, problem);
      if (problem && ports.is_any()) fail(errc::system, "cannot reserve a port: {}", describe_error(problem));
      problem ? candidates.push_back(port) : reserved.push_back(std::move(socket));
    }
  }
  if (std::ssize(reserved) < count) fail_no_free_port(ports);
  return reserved;
}

}  // namespace gangway::detail
