#pragma once

#include <gangway/launch/detail/agent/host_devices.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE equipment::equipment(const any_probe& probe, const std::optional<resource_map>& configured,
                                    bool confines) {
  if (!configured) return;
  try {
    host_ = take_inventory(probe, *configured);
  } catch (const std::exception& thrown) {
    survey_.refusal = thrown.what();
  }
  survey_.offer = {.resources = host_.resources(), .labels = host_.labels};
  survey_.warnings = host_.warnings;
  for (const device_pool& pool : host_.pools) {
    using enum device_syntax;
    (pool.whole ? survey_.offer.whole_devices : survey_.offer.shared_devices).insert(pool.kind);
    const bool is_sorted = pool.syntax == neuron || pool.syntax == ascend || pool.syntax == level_zero;
    survey_.pools.push_back({pool.kind, {}, confines && !pool.variable.empty(), is_sorted});
    for (const device& each : pool.devices) survey_.pools.back().ids.push_back(each.id);
  }
}

GANGWAY_INLINE void equipment::add_variables(command& program, const device_assignment& given) const {
  // Vendors share some variables, so the kinds that the worker holds have the last word.
  for (const bool is_held : {false, true}) {
    for (const device_pool& pool : host_.pools) {
      if (given.visible.contains(pool.kind) != is_held) continue;
      const std::vector<int> visible = is_held ? given.visible.at(pool.kind) : std::vector<int>{};
      for (const auto& [name, value] : confine(pool, visible)) program.environment[name] = value;
    }
  }
  std::vector<std::string> devices;
  std::vector<int> ordinals;
  for (const worker_device& each : given.devices) {
    devices.push_back(fmt::format("{}:{}", each.kind, each.index));
    ordinals.push_back(each.ordinal);
  }
  program.environment["GANGWAY_DEVICES"] = fmt::format("{}", fmt::join(devices, ","));
  program.environment["GANGWAY_DEVICE_ORDINALS"] = fmt::format("{}", fmt::join(ordinals, ","));
  for (const auto& [name, value] : given.variables) program.environment.try_emplace(name, value);
}

GANGWAY_INLINE std::vector<int> equipment::cpus_for(const device_assignment& given) const {
  std::vector<int> cpus;
  for (const worker_device& each : given.devices) {
    const device_pool* pool = host_.pool(each.kind);
    if (!given.pins_cpus || pool == nullptr) continue;
    const std::vector<int>& near = pool->devices.at(each.index).near_cpus;
    cpus.insert(cpus.end(), near.begin(), near.end());
  }
  return cpus;
}

}  // namespace gangway::detail::control
