#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_messages.hpp>
#include <gangway/launch/torchrun_options.hpp>

namespace gangway::detail {
class store_server;
}

namespace gangway::detail::control {

/// The key under which the store at a static endpoint holds the driver's port.
inline constexpr const char* driver_port_key = "gangway/driver-port";

/// Whether one of the addresses of `host` is this machine's.
bool resolves_to_this_machine(const std::string& host);

/// Decides `MASTER_ADDR` and `MASTER_PORT`, and on rank 0's host serves PyTorch's store there. Each gang gets an empty
/// store, so that no rank reads the address of a dead one.
class master_store {
 public:
  struct location {
    std::string address;
    std::uint16_t port = 0;
  };

  /// If `is_for_workers` is false, rank 0 may want the port for itself.
  master_store(const torchrun_options& options, bool is_for_workers);
  ~master_store();

  /// At a static endpoint: serves the store from now on, so that the other hosts can find the driver through it.
  void publish_driver(std::uint16_t driver_port);

  void on_gang_forming();

  /// Call it for a host's workers in rank order.
  location prepare(const rank_env& ranks);

  void on_workers_gone();

 private:
  std::vector<std::string> addresses_to_serve(const rank_env& ranks) const;
  void serve(const std::vector<std::string>& addresses, std::uint16_t port);
  void serve_endpoint();

  const torchrun_options& options_;
  bool is_for_workers_;
  std::optional<std::uint16_t> driver_port_;
  location location_;
  std::unique_ptr<store_server> server_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/master_store.ipp>
#endif
