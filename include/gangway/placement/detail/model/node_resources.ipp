#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE node_resources node_resources::of(const node& host) {
  if (host.name.empty()) fail(errc::invalid_argument, "a node's name cannot be empty");
  validate_labels(host);
  node_resources full{&host};
  full.pools.reserve(host.resources.size());
  for (const auto& [name, amount] : host.resources) full.pools.push_back(full_pool(host, name, amount));
  return full;
}

GANGWAY_INLINE const pool* node_resources::find(std::string_view name) const {
  const auto found = std::ranges::find(pools, name, &pool::name);
  return found == pools.end() ? nullptr : &*found;
}

GANGWAY_INLINE pool node_resources::full_pool(const node& host, const std::string& name, double amount) {
  const bool is_whole = is_whole_kind(name) || host.whole_devices.contains(name);
  const bool is_device = is_whole || is_shared_kind(name) || host.shared_devices.contains(name);
  std::string reason{amount_error(name, amount)};
  const units count = reason.empty() ? to_units(amount) : 0;
  if (is_device && (count % one != 0 || count > max_devices * one)) {
    reason = fmt::format("a device count must be a whole number up to {}", max_devices);
  }
  if (!reason.empty()) {
    fail(errc::invalid_argument, "node {} has {} of {}: {}", excerpt(host.name), amount, excerpt(name), reason);
  }
  return {name, count, std::vector<units>(is_device ? count / one : 0, one), is_whole};
}

GANGWAY_INLINE void node_resources::add(const unit_map& amounts, const device_map& devices, int sign) {
  for (pool& each : pools) {
    const auto amount = amounts.find(each.name);
    if (amount == amounts.end()) continue;
    each.free += sign * amount->second;
    if (each.devices.empty()) continue;
    for (const int index : devices.at(each.name)) each.devices[index] += sign * std::min(amount->second, one);
  }
}

}  // namespace gangway::detail::placing
