#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/launch/detail/torchrun/store_admission.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/store/detail/server.hpp>

namespace gangway::detail::control {

/// Serves an empty PyTorch store on a background thread, to the clients that `store_admission` admits.
///
/// At a static endpoint, a host that has yet to join needs the driver's port. So anybody may ask for that, and for
/// nothing else, with a first byte that begins no request of PyTorch's.
class store_listener {
 public:
  store_listener(const std::vector<std::string>& addresses, std::uint16_t port,
                 std::optional<std::uint16_t> driver_port);
  store_listener(const store_listener&) = delete;
  store_listener& operator=(const store_listener&) = delete;
  ~store_listener();

  /// Clients on other machines wait for this call, since their workers may start before ours.
  void admit_hosts(std::vector<std::string> addresses);

 private:
  struct connection;

  static constexpr duration timeout = std::chrono::seconds{30};

  void await_first_byte(asio::ip::tcp::socket socket, std::shared_ptr<unauthenticated_connection> token);
  void answer(const std::shared_ptr<connection>& client);
  void serve_if_admitted(const std::shared_ptr<connection>& client);

  std::optional<std::uint16_t> driver_port_;
  store_admission admission_;
  bool has_warned_ = false;
  store_server store_{std::nullopt};
  asio::io_context context_{1};
  acceptor acceptor_;
  std::vector<std::weak_ptr<connection>> waiting_;
  std::thread thread_;
};

/// Asks the listener at a static endpoint for the driver's `host:port`. Does not wait for it to start.
std::string find_driver_at(const std::string& host, std::uint16_t port, deadline until);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/store_listener.ipp>
#endif
