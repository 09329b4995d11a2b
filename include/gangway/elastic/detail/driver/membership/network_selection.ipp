#pragma once

#include <algorithm>
#include <utility>

#include <gangway/elastic/detail/driver/membership/network_selection.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void network_selection::add(const std::string& host, std::vector<route> routes) {
  if (routes.empty()) return;
  for (const route& each : routes) ++hosts_on_[each.driver];
  routes_[host] = std::move(routes);
}

GANGWAY_INLINE void network_selection::remove(const std::string& host) {
  const auto gone = routes_.extract(host);
  if (!gone) return;
  for (const route& each : gone.mapped()) {
    if (--hosts_on_.at(each.driver) == 0) hosts_on_.erase(each.driver);
  }
}

GANGWAY_INLINE std::string network_selection::address_of(const std::string& host) const {
  if (const auto found = routes_.find(host); found != routes_.end()) {
    return std::ranges::max_element(found->second, {}, [&](const route& each) { return hosts_on_.at(each.driver); })
        ->own;
  }
  if (hosts_on_.empty()) return loopback;
  return std::ranges::max_element(hosts_on_, {}, [](const auto& network) { return network.second; })->first;
}

}  // namespace gangway::detail::control
