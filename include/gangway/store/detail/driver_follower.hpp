#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <gangway/core/detail/random.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/detail/protocol.hpp>

namespace gangway::detail {

/// Where a worker reaches the store of the driver that has admitted it.
struct driver_store_address {
  std::uint64_t epoch = 0;
  std::string host;
  std::uint16_t port = 0;
  std::string writer;  ///< The name by which that driver refuses this worker's writes after an eviction.
};

/// Returns nothing between two drivers. Throws if the worker is out of the job.
using driver_store_finder = std::function<std::optional<driver_store_address>()>;

/// What a `store::tcp` needs to go on with its driver's successor.
struct driver_follower {
  driver_store_finder locate;
  secret key;
  std::uint64_t epoch = 0;  ///< Of the driver that it has last tried.
  bool is_connected = false;

  // Each write leaves its serial number and its reply under this key, and they are mirrored with it. So a successor
  // can tell whether a write that was not answered has taken effect.
  std::string receipt_key = std::string{store_protocol::receipt_prefix} + random_hex<8>();
  std::uint64_t writes = 0;
};

}  // namespace gangway::detail
