#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>

// Each vendor's pool before any device is in it, so that a configured count needs no probe.
namespace gangway::detail::probing {

inline device_pool nvidia_pool() { return {"GPU", "nvidia", "CUDA_VISIBLE_DEVICES", device_syntax::cuda}; }
inline device_pool amd_pool() { return {"GPU", "amd", "ROCR_VISIBLE_DEVICES", device_syntax::rocm}; }
inline device_pool intel_pool() { return {"GPU", "intel", "ZE_AFFINITY_MASK", device_syntax::level_zero}; }
device_pool neuron_pool();
inline device_pool tpu_pool() { return {"TPU", "google", "TPU_VISIBLE_CHIPS", device_syntax::tpu, true}; }
inline device_pool gaudi_pool() { return {"HPU", "intel", "HABANA_VISIBLE_MODULES", device_syntax::habana, true}; }
inline device_pool ascend_pool() { return {"NPU", "huawei", "ASCEND_RT_VISIBLE_DEVICES", device_syntax::ascend}; }
inline device_pool rebellions_pool() { return {"RBLN", "rebellions", "RBLN_DEVICES", device_syntax::list, true}; }

/// The pool for a kind that was configured but not detected. Only the variables hint at whose GPUs are meant.
std::optional<device_pool> known_pool(std::string_view kind, const probe_context& context);

/// A probe's answer, which has no pool if there are no devices.
inventory holding(device_pool pool, std::vector<device> devices);

/// Puts numeric IDs in the order of their values.
void sort_by_id(std::vector<device>& devices);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/kinds.ipp>
#endif
