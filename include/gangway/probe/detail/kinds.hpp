#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/probe/context.hpp>
#include <gangway/probe/detail/device_limit.hpp>
#include <gangway/probe/inventory.hpp>

// Each vendor's pool before any device is in it, so that a configured count needs no probe.
namespace gangway::detail::probing {

inline device_pool nvidia_pool() { return {"GPU", "nvidia", "CUDA_VISIBLE_DEVICES", device_syntax::cuda}; }
inline device_pool amd_pool() { return {"GPU", "amd", "ROCR_VISIBLE_DEVICES", device_syntax::rocm}; }
inline device_pool intel_pool() { return {"GPU", "intel", "ZE_AFFINITY_MASK", device_syntax::level_zero}; }
inline device_pool neuron_pool() {
  return {"neuron_cores", "aws", "NEURON_RT_VISIBLE_CORES", device_syntax::neuron, true};
}
inline device_pool tpu_pool() { return {"TPU", "google", "TPU_VISIBLE_CHIPS", device_syntax::tpu, true}; }
inline device_pool gaudi_pool() { return {"HPU", "intel", "HABANA_VISIBLE_MODULES", device_syntax::habana, true}; }
inline device_pool ascend_pool() { return {"NPU", "huawei", "ASCEND_RT_VISIBLE_DEVICES", device_syntax::ascend}; }
inline device_pool rebellions_pool() { return {"RBLN", "rebellions", "RBLN_DEVICES", device_syntax::list, true}; }

/// The pool for a kind that was configured but not detected. Only the variables hint at whose GPUs are meant.
inline std::optional<device_pool> known_pool(std::string_view kind, const probe_context& context) {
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

/// A probe's answer, which has no pool if there are no devices.
inline inventory holding(device_pool pool, std::vector<device> devices) {
  if (devices.empty()) return {};
  pool.devices = std::move(devices);
  return {.pools = {std::move(pool)}};
}

/// Puts numeric IDs in the order of their values.
inline void sort_by_id(std::vector<device>& devices) {
  std::ranges::sort(devices, {}, [](const device& each) {
    return std::pair{std::min(each.id.find('.'), each.id.size()), std::string_view{each.id}};
  });
}

}  // namespace gangway::detail::probing
