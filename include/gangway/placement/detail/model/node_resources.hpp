#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>
#include <gangway/probe/detail/device_limit.hpp>

namespace gangway::detail::placing {

using device_map = std::map<std::string, std::vector<int>>;

/// What is left of one resource.
struct pool {
  std::string name;
  units free = 0;              ///< Below zero where more is promised than there is.
  std::vector<units> devices;  ///< What is free of each. Empty for a resource that is only counted.
  bool is_whole = false;
};

/// What is left of one node, or of one bundle that workers draw on.
struct stock {
  const node* about = nullptr;
  std::vector<pool> pools;
  bool is_closed = false;  ///< Nothing new is put here.

  /// Checks the node, which must outlive the result.
  static stock of(const node& host) {
    if (host.name.empty()) fail(errc::invalid_argument, "a node needs a name");
    for (const auto& [key, value] : host.labels) {
      if (is_label_key(key) && is_label_value(value)) continue;
      fail(errc::invalid_argument, "node {} has the label {} as {}: {}", excerpt(host.name), excerpt(key),
           excerpt(value), label_rule);
    }
    stock full{&host};
    full.pools.reserve(host.resources.size());
    for (const auto& [name, amount] : host.resources) full.pools.push_back(full_pool(host, name, amount));
    return full;
  }

  const pool* find(std::string_view name) const {
    const auto found = std::ranges::find(pools, name, &pool::name);
    return found == pools.end() ? nullptr : &*found;
  }

  void take(const unit_map& amounts, const device_map& devices) { add(amounts, devices, -1); }
  void give_back(const unit_map& amounts, const device_map& devices) { add(amounts, devices, 1); }

 private:
  static pool full_pool(const node& host, const std::string& name, double amount) {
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

  void add(const unit_map& amounts, const device_map& devices, int sign) {
    for (pool& each : pools) {
      const auto amount = amounts.find(each.name);
      if (amount == amounts.end()) continue;
      each.free += sign * amount->second;
      if (each.devices.empty()) continue;
      for (const int index : devices.at(each.name)) each.devices[index] += sign * std::min(amount->second, one);
    }
  }
};

}  // namespace gangway::detail::placing
