#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/net/port_range.hpp>
#include <gangway/store/no_secret.hpp>

namespace gangway::detail {
class store_server;
}  // namespace gangway::detail

namespace gangway::store {

/// Serves a store on a background thread, until it is destroyed.
///
/// An `address` is an IP address, a name of this host, or "::" for every interface, by IPv4 and IPv6. With port 0 it
/// takes a free one of `ports`.
class tcp_server {
 public:
  /// For `store::tcp` clients that have the secret.
  explicit tcp_server(secret key, const std::string& address = "127.0.0.1", std::uint16_t port = 0,
                      port_range ports = {});

  /// Without authentication: for PyTorch's `TCPStore` clients, and for anybody else who can reach the port.
  explicit tcp_server(no_secret_t plain, const std::string& address = "127.0.0.1", std::uint16_t port = 0,
                      port_range ports = {});

  tcp_server(const tcp_server&) = delete;
  tcp_server& operator=(const tcp_server&) = delete;
  ~tcp_server();

  std::uint16_t port() const { return port_; }

  /// Serves the same store on one more address, and returns the port chosen there. Any thread may call this.
  std::uint16_t listen_also(const std::string& address);

 private:
  std::unique_ptr<detail::store_server> server_;
  port_range ports_;
  std::uint16_t port_;
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/tcp_server.ipp>
#endif
