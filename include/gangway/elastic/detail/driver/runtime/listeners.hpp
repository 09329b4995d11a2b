#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/store/detail/server.hpp>

namespace gangway::detail::control {

/// The listening sockets of a driver and its store. Unless the options name an address, they listen only on loopback
/// until the job uses another machine.
class listeners {
 public:
  listeners(control_server& server, const secret& key, const job_options& options,
            std::function<void(std::error_code)> on_stalled);

  /// The initial addresses, as `host:port`. They never change.
  const std::vector<std::string>& addresses() const { return initial_; }

  /// Starts listening on every interface, if the options name no address and this is the first call.
  const std::vector<std::string>& addresses_for_other_machines();

  store_server& store() { return store_; }

  /// Where this process reaches the store.
  const std::string& store_host() const { return store_host_; }

  /// A store port that is valid at every address returned so far.
  std::uint16_t store_port() const { return store_port_; }

 private:
  /// Keys under gangway/ are deleted when their connection closes, and unreachable clients time out. Otherwise a failed
  /// worker would leak both.
  static store_server_options store_options(const job_options& options,
                                            std::function<void(std::error_code)> on_stalled);

  std::vector<std::string> addresses_of(const asio::ip::tcp::endpoint& bound, const std::string& requested) const;

  control_server& server_;
  std::vector<std::string> interfaces_;
  port_range ports_;
  bool is_automatic_;
  std::string store_host_;
  store_server store_;
  std::uint16_t store_port_;
  std::vector<std::string> initial_, external_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/listeners.ipp>
#endif
