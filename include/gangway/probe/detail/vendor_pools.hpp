// Each vendor's resource name and visibility variable, as an empty device pool. Probes fill these pools, and a
// configured device count uses them without a probe.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>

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

/// The pool for a kind that was configured but not detected. For "GPU", the variables that are set decide the vendor.
std::optional<device_pool> known_pool(std::string_view kind, const probe_context& context);

/// An inventory of one pool with these devices, or with no pool if there are none.
inventory make_inventory(device_pool pool, std::vector<device> devices, std::vector<std::string> warnings = {});

/// Ignores repeated indices. Throws `errc::out_of_range` for an invalid one.
std::vector<device> devices_at(const device_pool& pool, std::span<const int> indices);

/// Sorts numerically, so that "10" follows "9".
void sort_by_id(std::vector<device>& devices);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/vendor_pools.ipp>
#endif
