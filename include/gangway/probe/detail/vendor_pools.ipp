#pragma once

#include <set>

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE std::optional<device_pool> known_pool(std::string_view kind, const probe_context& context) {
  const auto is_set = [&](const char* name) { return context.environment.contains(name); };
  if (kind == "GPU" && !is_set("CUDA_VISIBLE_DEVICES")) {
    if (is_set("ROCR_VISIBLE_DEVICES") || is_set("HIP_VISIBLE_DEVICES")) return amd_pool();
    if (is_set("ZE_AFFINITY_MASK") || is_set("ONEAPI_DEVICE_SELECTOR")) return intel_pool();
  }
  for (const auto& pool : {nvidia_pool(), neuron_pool(), tpu_pool(), gaudi_pool(), ascend_pool(), rebellions_pool()}) {
    if (pool.kind == kind) return pool;
  }
  return std::nullopt;
}

GANGWAY_INLINE inventory make_inventory(device_pool pool, std::vector<device> devices,
                                        std::vector<std::string> warnings) {
  inventory found{.warnings = std::move(warnings)};
  pool.devices = std::move(devices);
  if (!pool.devices.empty()) found.pools.push_back(std::move(pool));
  return found;
}

GANGWAY_INLINE std::vector<device> devices_at(const device_pool& pool, std::span<const int> indices) {
  std::vector<device> chosen;
  for (std::set<int> seen; const int index : indices) {
    if (index < 0 || index >= std::ssize(pool.devices)) {
      fail(errc::out_of_range, "there is no {} at index {}: the host has {}", pool.kind, index, pool.devices.size());
    }
    if (seen.insert(index).second) chosen.push_back(pool.devices[index]);
  }
  return chosen;
}

GANGWAY_INLINE void sort_by_id(std::vector<device>& devices) {
  std::ranges::sort(devices, {}, [](const device& each) {
    return std::pair{std::min(each.id.find('.'), each.id.size()), std::string_view{each.id}};
  });
}

}  // namespace gangway::detail::probing
