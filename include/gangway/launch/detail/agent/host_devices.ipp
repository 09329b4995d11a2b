#pragma once

#include <exception>
#include <string>

#include <fmt/ranges.h>

#include <gangway/launch/detail/agent/host_devices.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE host_devices::host_devices(const any_probe& probe, const std::optional<resource_map>& configured,
                                          bool sets_visibility) {
  if (!configured) return;
  try {
    host_ = take_inventory(probe, *configured);
  } catch (const std::exception& thrown) {
    for_driver_.refusal = thrown.what();
  }
  for_driver_.offer = {.resources = host_.resources(), .labels = host_.labels};
  for_driver_.warnings = host_.warnings;
  for (const device_pool& pool : host_.pools) {
    using enum device_syntax;
    (pool.whole ? for_driver_.offer.whole_devices : for_driver_.offer.shared_devices).insert(pool.kind);
    const bool is_sorted = pool.syntax == neuron || pool.syntax == ascend || pool.syntax == level_zero;
    for_driver_.pools.push_back({pool.kind, {}, sets_visibility && !pool.variable.empty(), is_sorted});
    for (const device& each : pool.devices) for_driver_.pools.back().ids.push_back(each.id);
  }
}

GANGWAY_INLINE void host_devices::add_variables(command& program, const device_assignment& assigned) const {
  // Vendors share some variables, so those of the assigned device kinds are set last and take precedence.
  for (const bool is_assigned : {false, true}) {
    for (const device_pool& pool : host_.pools) {
      if (assigned.visible.contains(pool.kind) != is_assigned) continue;
      const std::vector<int> visible = is_assigned ? assigned.visible.at(pool.kind) : std::vector<int>{};
      for (const auto& [name, value] : confine(pool, visible)) program.environment[name] = value;
    }
  }
  std::vector<std::string> devices;
  std::vector<int> ordinals;
  for (const worker_device& each : assigned.devices) {
    devices.push_back(fmt::format("{}:{}", each.kind, each.index));
    ordinals.push_back(each.ordinal);
  }
  program.environment["GANGWAY_DEVICES"] = fmt::format("{}", fmt::join(devices, ","));
  program.environment["GANGWAY_DEVICE_ORDINALS"] = fmt::format("{}", fmt::join(ordinals, ","));
  for (const auto& [name, value] : assigned.variables) program.environment.try_emplace(name, value);
}

GANGWAY_INLINE std::vector<int> host_devices::cpus_for(const device_assignment& assigned) const {
  std::vector<int> cpus;
  for (const worker_device& each : assigned.devices) {
    const device_pool* pool = host_.pool(each.kind);
    if (!assigned.pins_cpus || pool == nullptr) continue;
    const std::vector<int>& near = pool->devices.at(each.index).near_cpus;
    cpus.insert(cpus.end(), near.begin(), near.end());
  }
  return cpus;
}

}  // namespace gangway::detail::control
