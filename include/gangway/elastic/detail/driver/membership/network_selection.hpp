#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Chooses the address at which each host's workers listen. A network is known by the driver's address on it, and the
/// best is the one by which most hosts reach the driver, whatever their interfaces are called.
class networks {
 public:
  std::string loopback;  ///< The address of the driver's machine, while every host is that machine.

  void add(const std::string& host, std::vector<route> routes) {
    if (routes.empty()) return;
    for (const route& each : routes) ++hosts_on_[each.driver];
    routes_[host] = std::move(routes);
  }

  void remove(const std::string& host) {
    const auto gone = routes_.extract(host);
    if (!gone) return;
    for (const route& each : gone.mapped()) {
      if (--hosts_on_.at(each.driver) == 0) hosts_on_.erase(each.driver);
    }
  }

  /// A host without routes is the driver's own machine.
  std::string address_of(const std::string& host) const {
    if (const auto found = routes_.find(host); found != routes_.end()) {
      return std::ranges::max_element(found->second, {}, [&](const route& way) { return hosts_on_.at(way.driver); })
          ->own;
    }
    if (hosts_on_.empty()) return loopback;
    return std::ranges::max_element(hosts_on_, {}, [](const auto& network) { return network.second; })->first;
  }

 private:
  std::map<std::string, std::vector<route>> routes_;
  std::map<std::string, int> hosts_on_;
};

}  // namespace gangway::detail::control
