#pragma once

#include <map>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// Chooses the address on which each host's workers listen. A network is identified by the driver's address on it, so
/// interface names may differ between hosts. Each host uses the network over which the most hosts reach the driver.
class network_selection {
 public:
  std::string loopback;  ///< The address of the driver's machine while the job uses no other machine.

  void add(const std::string& host, std::vector<route> routes);

  void remove(const std::string& host);

  /// A host without routes is the driver's own machine.
  std::string address_of(const std::string& host) const;

 private:
  std::map<std::string, std::vector<route>> routes_;  ///< By host.
  std::map<std::string, int> hosts_on_;               ///< The number of hosts, by the driver's address.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/network_selection.ipp>
#endif
