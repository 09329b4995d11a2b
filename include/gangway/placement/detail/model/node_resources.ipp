#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE stock stock::of(const node& host) {
  if (host.name.empty()) fail(errc::invalid_argument, "a node needs a name");
  for (const auto& [key, value] : host.labels) {
    if (is_label_key(key) && is_label_value(value)) continue;
    fail(errc::invalid_argument, "node {} has the label {} as {}: {}", excerpt(host.name), excerpt(key), excerpt(value),
         label_rule);
  }
  stock full{&host};
  full.pools.reserve(host.resources.size());
  for (const auto& [name, amount] : host.resources) full.pools.push_back(full_pool(host, name, amount));
  return full;
}

GANGWAY_INLINE const pool* stock::find(std::string_view name) const {
  const auto found = std::ranges::find(pools, name, &pool::name);
  return found == pools.end() ? nullptr : &*found;
}

GANGWAY_INLINE pool stock::full_pool(const node& host, const std::string& name, double amount) {
  const bool is_whole = is_whole_kind(name) || host.whole_devices.contains(name);
  const bool is_device = is_whole || is_shared_kind(name) || host.shared_devices.contains(name);
  std::string flaw{flaw_of(name, amount)};
  const units count = flaw.empty() ? to_units(amount) : 0;
  if (is_device && (count % one != 0 || count > max_devices * one)) {
    flaw = fmt::format("devices are whole, and at most {}", max_devices);
  }
  if (!flaw.empty()) {
    fail(errc::invalid_argument, "node {} has {} of {}: {}", excerpt(host.name), amount, excerpt(name), flaw);
  }
  return {name, count, std::vector<units>(is_device ? count / one : 0, one), is_whole};
}

GANGWAY_INLINE void stock::add(const unit_map& amounts, const device_map& devices, int sign) {
  for (pool& each : pools) {
    const auto amount = amounts.find(each.name);
    if (amount == amounts.end()) continue;
    each.free += sign * amount->second;
    if (each.devices.empty()) continue;
    for (const int index : devices.at(each.name)) each.devices[index] += sign * std::min(amount->second, one);
  }
}

}  // namespace gangway::detail::placing
