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

namespace gangway::detail::control {

class store_listener;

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

  /// At a static endpoint: listens from now on, so that the other hosts can ask there for the driver's port.
  void publish_driver(std::uint16_t driver_port);

  void on_gang_forming();

  /// Call it for a host's workers in rank order.
  location prepare(const rank_env& ranks);

  void on_workers_gone();

 private:
  std::vector<std::string> addresses_to_serve(const rank_env& ranks) const;
  void serve_gang(const rank_env& ranks, bool uses_given_port);
  void serve(const std::vector<std::string>& addresses, std::uint16_t port);
  void serve_endpoint();

  const torchrun_options& options_;
  bool is_for_workers_;
  std::optional<std::uint16_t> driver_port_;
  location location_;
  std::unique_ptr<store_listener> server_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/master_store.ipp>
#endif
