#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/detail/server.hpp>

namespace gangway::detail::control {

/// Where a driver and its store listen. Unless the options say, that is loopback alone until another machine is needed.
class frontage {
 public:
  frontage(control_server& board, const secret& key, const job_options& options,
           std::function<void(std::error_code)> on_stalled);

  /// Each as `host:port`. They never change.
  const std::vector<std::string>& addresses() const { return first_; }

  const std::vector<std::string>& addresses_for_other_machines();

  /// Where this process reaches the store.
  const std::string& store_host() const { return store_host_; }

  /// One that serves at all the addresses given out so far.
  std::uint16_t store_port() const { return store_port_; }

 private:
  /// A member that dies while its group forms would leave its keys for ever, and one that is cut off its connection.
  static store_server_options store_options(const job_options& options,
                                            std::function<void(std::error_code)> on_stalled);

  std::vector<std::string> addresses_of(const asio::ip::tcp::endpoint& bound, const std::string& asked) const;

  control_server& board_;
  std::vector<std::string> interfaces_;
  bool is_automatic_;
  std::string store_host_;
  store_server store_;
  std::uint16_t store_port_;
  std::vector<std::string> first_, outer_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/listeners.ipp>
#endif
