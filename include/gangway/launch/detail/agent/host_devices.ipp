#pragma once

#include <exception>
#include <set>
#include <string>
#include <utility>

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <gangway/core/detail/os/boot_id.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/launch/detail/agent/host_devices.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail::control {

/// Tells apart the containers and network namespaces of one machine, each of which numbers its devices from 0.
inline std::string own_container() {
  struct stat network{}, devices{};
  ::stat("/proc/self/ns/net", &network);
  ::stat("/dev", &devices);
  return fmt::format("{} {} {}", own_host_name(), network.st_ino, devices.st_dev);
}

GANGWAY_INLINE host_devices::host_devices(const any_probe& probe, const agent_config& config, bool sets_visibility) {
  if (!config.configured) return;
  try {
    host_ = take_inventory(probe, *config.configured);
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
  identify(config.host, !sets_visibility);
  for_driver_.contended = hold({}).devices;
}

GANGWAY_INLINE void host_devices::identify(const std::string& host_name, bool runs_threads) {
  // Tests simulate a cluster with threads or with loopback addresses. 127.0.0.1 and ::1 are also names of the machine.
  const bool may_be_test = runs_threads || (is_loopback(host_name) && parse_ip_address(host_name));
  const bool is_simulated = runs_threads || (may_be_test && host_name != "127.0.0.1" && host_name != "::1");
  for_driver_.machine = boot_id();
  for_driver_.container = is_simulated ? "" : own_container();
  for (std::size_t at = 0; const device_pool& pool : host_.pools) {
    std::vector<std::string>& identities = for_driver_.pools[at++].identities;
    for (const device& each : pool.devices) {
      const bool is_real = !each.hardware_id.empty();
      const std::string name = is_real ? each.hardware_id : fmt::format("{} {}", for_driver_.container, each.id);
      identities.push_back(is_real || !is_simulated ? fmt::format("{} {}", pool.kind, name) : "");
      for_driver_.holds_devices |= is_real || !may_be_test;
    }
  }
}

GANGWAY_INLINE device_holds host_devices::hold(const device_holds& wanted) {
  if (!for_driver_.holds_devices) return {};
  std::set<std::string> names;
  for (const pool_summary& pool : for_driver_.pools) {
    if (!wanted.devices.contains(pool.kind)) continue;
    for (const int index : wanted.devices.at(pool.kind)) names.insert(pool.identities.at(index));
  }
  names.erase("");
  locks_.hold_only(names);
  // A job that moves to other devices during a scan can be seen on both, and then none might seem free.
  device_holds seen = find_contended();
  for (int scans = 0; scans < 4 && !seen.devices.empty(); ++scans) {
    const device_holds before = std::exchange(seen, find_contended());
    if (before.devices == seen.devices) break;
  }
  return seen;
}

GANGWAY_INLINE device_holds host_devices::find_contended() const {
  device_holds contended;
  for (const pool_summary& pool : for_driver_.pools) {
    for (int index = 0; index < std::ssize(pool.identities); ++index) {
      if (locks_.is_held_by_earlier_job(pool.identities[index])) contended.devices[pool.kind].push_back(index);
    }
  }
  return contended;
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
