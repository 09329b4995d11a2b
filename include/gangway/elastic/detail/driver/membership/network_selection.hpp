#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Chooses the address at which each host's workers listen. A network is known by the driver's address on it, and the
/// best is the one by which most hosts reach the driver, whatever their interfaces are called.
class networks {
 public:
  std::string loopback;  ///< The address of the driver's machine, while every host is that machine.

  void add(const std::string& host, std::vector<route> routes);

  void remove(const std::string& host);

  /// A host without routes is the driver's own machine.
  std::string address_of(const std::string& host) const;

 private:
  std::map<std::string, std::vector<route>> routes_;
  std::map<std::string, int> hosts_on_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/network_selection.ipp>
#endif
