#pragma once

#include <functional>
#include <optional>
#include <string>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/channel.hpp>

namespace gangway::detail {

/// The client's end of a connection to the store: blocking reads and writes, each under a deadline.
/// After a failure it is closed, since a late reply would be taken for the reply to the next request.
class store_client_connection {
 public:
  /// Retries until the deadline, since the server may start later than its clients.
  store_client_connection(const std::string& host, std::uint16_t port, deadline until);

  /// Tries once.
  store_client_connection(const asio::ip::tcp::endpoint& server, deadline until);

  /// Tries once. Any wait, now or later, fails within `poll_interval` of `is_obsolete` returning true.
  store_client_connection(const std::string& host, std::uint16_t port, deadline until,
                          std::function<bool()> is_obsolete);

  static constexpr std::chrono::milliseconds poll_interval{50};

  /// Added to the error if the server closes the connection, which is its only way to refuse a request.
  std::string closing_hint;

  const std::string& name() const { return name_; }
  const std::string& local_address() const { return local_address_; }
  const std::string& server_address() const { return server_address_; }

  /// Runs the handshake. Without this call, the connection is plain.
  void authenticate(const credentials& common, deadline until);

  bool readable_by(deadline until) { return !received_.empty() || await(POLLIN, until); }

  void write(std::string_view bytes, deadline until);

  std::string read(std::size_t size, deadline until);

  template <plain_value T>
  T read(deadline until) {
    return wire_reader{read(sizeof(T), until)}.take<T>();
  }

 private:
  static constexpr std::chrono::milliseconds max_backoff{200};
  static constexpr std::chrono::seconds connect_timeout{5};

  /// Calls `wait` until it returns true or the deadline passes. Throws if the server has become obsolete.
  bool wait_in_steps(deadline until, const std::function<bool(deadline)>& wait);

  bool await(short events, deadline until);

  std::error_code connect(const asio::ip::tcp::endpoint& server, deadline until);

  // These two return false if the connection has ended.
  bool flush(deadline until);
  bool receive(deadline until);

  [[noreturn]] void fail_closed();
  [[noreturn]] void fail_silent();
  [[noreturn]] void close_and_throw(const error& cause);

  std::string name_, local_address_, server_address_;
  std::function<bool()> is_obsolete_;
  asio::io_context context_{1};
  asio::ip::tcp::socket socket_{context_};
  asio::ip::tcp::endpoint server_;
  std::optional<channel> channel_{std::in_place, std::nullopt};
  std::string received_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/client_connection.ipp>
#endif
