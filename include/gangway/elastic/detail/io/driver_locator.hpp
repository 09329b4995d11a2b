// How a host's command tells its agents and workers where the current driver is: through a file in memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// A driver that has admitted this host.
struct driver_location {
  std::uint64_t epoch = 0;
  std::vector<route> routes;  ///< As `route_search` has found them from this host. Never empty.

  std::string address() const { return routes.front().address(); }
  auto fields() { return std::tie(epoch, routes); }
};

/// The command's end.
class driver_locator {
 public:
  driver_locator();

  /// For `driver_locator_reader`, in any process of this user on this host.
  std::string path() const { return memory_.path(); }

  void publish(const driver_location& location);

 private:
  // Locations are appended and never changed. The mapped first page holds the offset of the latest, or 0.
  shared_memory memory_;
  std::uint64_t end_;
};

/// An agent's or a worker's end.
class driver_locator_reader {
 public:
  static constexpr duration poll_interval = std::chrono::milliseconds{50};

  explicit driver_locator_reader(const std::string& path);

  /// The latest location, unless the last call has returned it. If so, this makes no system call.
  std::optional<driver_location> poll();

 private:
  descriptor file_;
  shared_memory memory_;
  std::uint64_t last_offset_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/driver_locator.ipp>
#endif
