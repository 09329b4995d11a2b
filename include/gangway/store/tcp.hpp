#pragma once

#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/store/detail/connection.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/no_secret.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A client of `store::tcp_server`, or of PyTorch's `TCPStore`.
class tcp {
 public:
  /// Connects by `until`, waiting for a server that has not started yet. After that, a server that takes longer than
  /// `request_timeout` over a request counts as lost.
  tcp(const std::string& host, std::uint16_t port, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  /// For a server that asks for no proof. Keys are those that PyTorch's clients see.
  tcp(no_secret_t plain, const std::string& host, std::uint16_t port, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  void set(std::string_view key, std::string_view value);

  std::optional<std::string> get(std::string_view key, deadline until);

  std::int64_t add(std::string_view key, std::int64_t amount);

  std::string claim(std::string_view key, std::string_view value);

  bool erase(std::string_view key);

  /// This host's IP address on the route to the server: the one on which other members can best reach it.
  const std::string& local_address() const { return server_->local_address(); }
  /// The IP address at which the server was reached.
  const std::string& server_address() const { return server_->server_address(); }

 private:
  friend detail::private_access;

  using op = detail::store_protocol::op;
  static constexpr std::uint32_t protocol_magic = detail::store_protocol::magic;
  static constexpr std::uint64_t one_key = 1;

  tcp(std::unique_ptr<detail::store_connection> server, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  /// The key as the server knows it.
  std::string checked(std::string_view key, std::string_view value = {}) const;

  void prove(secret key, deadline until);

  bool wait(std::string_view key, deadline until);

  template <class... Fields>
  void send(const Fields&... fields) {
    detail::wire_writer request;
    (request.put(fields), ...);
    server_->write(request.bytes(), request_timeout_);
  }

  template <class T>
  T receive() {
    return server_->read<T>(request_timeout_);
  }

  std::string receive_text();

  std::unique_ptr<detail::store_connection> server_;
  duration request_timeout_;
  std::string prefix_;
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/tcp.ipp>
#endif
