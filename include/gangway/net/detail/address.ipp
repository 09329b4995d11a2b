#pragma once

#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// A dual-stack socket shows an IPv4 address as `::ffff:a.b.c.d`, which no other host should be given.
inline asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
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

GANGWAY_INLINE asio::ip::tcp::acceptor listen_on(asio::io_context& context, const std::string& address,
                                                 std::uint16_t port) {
  auto endpoints = resolve(address, port);
  const bool everywhere = endpoints.front().address() == asio::ip::address_v6::any();
  if (everywhere) endpoints.emplace_back(asio::ip::address_v4::any(), port);
  std::error_code problem;
  for (const auto& endpoint : endpoints) {
    asio::ip::tcp::acceptor acceptor{context};
    if (acceptor.open(endpoint.protocol(), problem); problem) continue;  // For example, the kernel has no IPv6.
    close_on_exec(acceptor.native_handle());
    acceptor.set_option(asio::socket_base::reuse_address{true});
    if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only{false});
    acceptor.bind(endpoint, problem);
    if (!problem) acceptor.listen(asio::socket_base::max_listen_connections, problem);
    if (!problem) return acceptor;
    if (everywhere) break;  // Falling back to IPv4 would silently exclude IPv6 peers.
  }
  fail(errc::system, "cannot listen on {} port {}: {}", address, port, describe_error(problem));
}

}  // namespace gangway::detail
