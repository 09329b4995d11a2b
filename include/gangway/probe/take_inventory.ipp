#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/cpus_and_memory.hpp>
#include <gangway/probe/detail/running_probe.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/detail/visibility_filter.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail::probing {

/// Adds simulated devices until there are `count`, with the lowest unused numbers as IDs.
inline void fill_to(std::size_t count, device_pool& pool) {
  std::set<std::string> used;
  for (const auto& each : pool.devices) used.insert({each.id, each.alias});
  for (int number = 0; pool.devices.size() < count; ++number) {
    if (!used.contains(std::to_string(number))) pool.devices.push_back({.id = std::to_string(number)});
  }
}

inline void apply_configured_count(device_pool& pool, double amount, const probe_context& context,
                                   std::vector<std::string>& warnings) {
  if (amount != std::floor(amount) || amount > max_devices) {
    fail(errc::invalid_argument, "{}={}: a count of devices should be a whole number up to {}", pool.kind, amount,
         max_devices);
  }
  const auto count = static_cast<std::size_t>(amount);
  if (count > 0) {
    fill_to(count, pool);
    const auto variables = visibility_filter{pool, true, warnings}.apply(context);
    if (pool.devices.size() < count) {
      fail(errc::bad_input, "{} {} are configured, but {} makes only {} visible", count, pool.kind, variables,
           pool.devices.size());
    }
  }
  pool.devices.resize(count);
}

/// If all devices of a pool are the same model, adds a label and a resource by which bundles can request that model.
inline void advertise_model(const device_pool& pool, inventory& host) {
  if (pool.devices.empty()) return;
  std::string type = pool.devices.front().model;
  if (type.empty() || std::ranges::count(pool.devices, type, &device::model) != std::ssize(pool.devices)) return;
  std::ranges::replace_if(type, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '-');
  host.labels.emplace("gangway/accelerator-type", type);
  host.amounts.emplace("accelerator_type:" + type, 1);
}

inline void keep_allowed_cpus(device_pool& pool, const std::vector<int>& allowed) {
  if (allowed.empty()) return;
  for (auto& each : pool.devices) {
    std::erase_if(each.near_cpus, [&](int cpu) { return !std::ranges::binary_search(allowed, cpu); });
  }
}

}  // namespace gangway::detail::probing

namespace gangway {

GANGWAY_INLINE inventory take_inventory(const any_probe& probe, const std::map<std::string, double>& configured,
                                        const probe_context& context) {
  namespace probing = detail::probing;
  for (const auto& [name, amount] : configured) probing::check_amount(name, amount);
  inventory host = probing::running_probe{probe, context}.result();
  host.amounts.emplace("CPU", probing::usable_cpus(context.root));
  host.amounts.emplace("memory", probing::usable_memory_bytes(context.root));
  for (const auto& [name, amount] : configured) {
    if (host.pool(name) != nullptr) continue;
    if (auto pool = probing::known_pool(name, context)) {
      host.pools.push_back(*std::move(pool));
    } else {
      host.amounts[name] = amount;
    }
  }
  const auto allowed = probing::allowed_cpus(context.root);
  for (auto& pool : host.pools) {
    host.amounts.erase(pool.kind);
    const std::size_t detected = pool.devices.size();
    if (const auto given = configured.find(pool.kind); given != configured.end()) {
      probing::apply_configured_count(pool, given->second, context, host.warnings);
    } else if (!pool.devices.empty()) {
      probing::visibility_filter{pool, false, host.warnings}.apply(context);
    }
    pool.is_partial = pool.devices.size() < detected;
    probing::keep_allowed_cpus(pool, allowed);
    probing::advertise_model(pool, host);
  }
  return host;
}

}  // namespace gangway
