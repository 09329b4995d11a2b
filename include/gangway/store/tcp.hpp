#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/no_secret.hpp>
#include <gangway/store/store.hpp>

namespace gangway::detail {
class store_client_connection;
struct driver_follower;
struct store_access;
}  // namespace gangway::detail

namespace gangway {
class worker;
}  // namespace gangway

namespace gangway::store {

/// A client of `store::tcp_server`, or of PyTorch's `TCPStore`.
class tcp {
 public:
  /// Connects by `until`, waiting for a server that has not started yet. After that, a request fails if the server
  /// takes longer than `request_timeout` to reply.
  tcp(const std::string& host, std::uint16_t port, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  /// For a server without authentication. Keys have the same names as in PyTorch's clients.
  tcp(no_secret_t plain, const std::string& host, std::uint16_t port, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  tcp(tcp&& other) noexcept;
  tcp& operator=(tcp&& other) noexcept;
  ~tcp();

  void set(std::string_view key, std::string_view value);

  std::optional<std::string> get(std::string_view key, deadline until);

  std::int64_t add(std::string_view key, std::int64_t amount);

  std::string claim(std::string_view key, std::string_view value);

  bool erase(std::string_view key);

  /// This host's IP address on the route to the server, which is where other members are most likely to reach it.
  const std::string& local_address() const;
  /// The IP address at which the server was reached.
  const std::string& server_address() const;

 private:
  friend detail::private_access;
  friend detail::store_access;
  friend worker;

  tcp(std::unique_ptr<detail::store_client_connection> server, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30});

  explicit tcp(std::unique_ptr<detail::driver_follower> follower);

  static tcp connect_once(const std::string& host, std::uint16_t port, const secret& key,
                          std::function<bool()> is_obsolete);

  /// Calls `request`, and again after each change of driver that makes it fail, with an argument that says so.
  template <class Request>
  auto across_drivers(Request request);

  /// Sends a request that changes the store, and returns its reply.
  template <class Reply, class... Fields>
  Reply write(const Fields&... fields);

  /// Connects to the current driver, and waits if there is none.
  void follow_driver();

  /// After a request has failed: waits to see whether that was because of a change of driver.
  bool has_driver_changed();

  std::optional<std::string> get_once(const std::string& name, deadline until);

  /// Checks the size limits, and returns the key with its prefix.
  std::string server_key(std::string_view key, std::string_view value = {}) const;

  /// Gives the server the name by which it refuses this worker's writes after an eviction.
  void identify_worker(std::string_view name);

  /// Whether the key exists by the deadline.
  bool wait(std::string_view key, deadline until);

  template <class... Fields>
  void send(const Fields&... fields);

  template <class T>
  T receive();

  std::string receive_text();

  std::unique_ptr<detail::store_client_connection> server_;
  std::unique_ptr<detail::driver_follower> follower_;  ///< Null unless the server is a driver that can be replaced.
  duration request_timeout_;
  std::string prefix_;
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/tcp.ipp>
#endif
