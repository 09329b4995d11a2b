#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/detail/driver_follower.hpp>
#include <gangway/store/detail/store_changes.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// What the library does with a `store::tcp` for a driver that can be replaced.
struct store_access {
  /// Connects once. Any wait, then or later, throws `errc::peer_lost` soon after `is_obsolete` returns true.
  static store::tcp connect(const std::string& host, std::uint16_t port, const secret& key,
                            std::function<bool()> is_obsolete);

  /// A handle for a worker. If the driver is replaced, a request waits for the successor and goes on there, and a write
  /// takes effect exactly once.
  static store::tcp follow_driver(driver_store_finder locate, const secret& key);

  /// For a mirror: confirms the last changes, and waits for the next.
  static store_changes next_changes(store::tcp& driver, store_version has);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/store_access.ipp>
#endif
