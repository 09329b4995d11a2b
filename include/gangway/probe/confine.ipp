#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>

namespace gangway::detail::probing {

inline std::string format_id_list(const std::vector<device>& devices) {
  std::string text;
  for (const auto& each : devices) text.append(text.empty() ? "" : ",").append(each.id);
  return text;
}

inline std::string format_id_ranges(const std::vector<device>& ascending) {
  std::vector<int> numbers;
  for (const auto& each : ascending) {
    const auto number = number_below(max_devices, each.id);
    if (!number) fail(errc::invalid_argument, "the Neuron core ID {} is not a valid core number", excerpt(each.id));
    numbers.push_back(*number);
  }
  return format_ranges(numbers);
}

inline std::string first_positions(std::size_t count) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text.append(index == 0 ? "" : ",").append(std::to_string(index));
  return text;
}

/// The shape of a part of a TPU host, as JAX's launcher for several processes sets it. Null if there is none.
inline const char* tpu_bounds(std::size_t chips) {
  return chips == 1 ? "1,1,1" : chips == 2 ? "1,2,1" : chips == 4 ? "2,2,1" : chips == 8 ? "2,4,1" : nullptr;
}

/// A process with a part of a host is a slice of its own. The host's bounds would make it wait for the other chips.
inline void set_tpu_bounds(const device_pool& pool, std::size_t chips,
                           std::map<std::string, std::optional<std::string>>& changes) {
  if (chips > 2 && chips == pool.devices.size() && !pool.is_partial) {
    changes["TPU_HOST_BOUNDS"] = changes["TPU_CHIPS_PER_HOST_BOUNDS"] = std::nullopt;
  } else if (const char* bounds = tpu_bounds(chips)) {
    // The runtime knows each setting by two names, and the process may inherit either.
    changes["TPU_HOST_BOUNDS"] = changes["TPU_PROCESS_BOUNDS"] = "1,1,1";
    changes["TPU_CHIPS_PER_HOST_BOUNDS"] = changes["TPU_CHIPS_PER_PROCESS_BOUNDS"] = bounds;
  }
}

}  // namespace gangway::detail::probing

namespace gangway {

GANGWAY_INLINE std::map<std::string, std::optional<std::string>> confine(const device_pool& pool,
                                                                         std::span<const int> indices) {
  namespace probing = detail::probing;
  using enum device_syntax;
  auto chosen = probing::devices_at(pool, indices);
  if (pool.variable.empty()) return {};
  if (pool.syntax == neuron || pool.syntax == ascend || pool.syntax == level_zero) probing::sort_by_id(chosen);
  std::map<std::string, std::optional<std::string>> changes;
  changes[pool.variable] = pool.syntax == neuron ? probing::format_id_ranges(chosen) : probing::format_id_list(chosen);
  if (pool.syntax == neuron) changes["NEURON_RT_NUM_CORES"] = std::nullopt;
  // HIP's and oneAPI's variables select among the devices that `pool.variable` lists, so reset them to select all.
  if (pool.syntax == rocm) changes["HIP_VISIBLE_DEVICES"] = probing::first_positions(chosen.size());
  if (pool.syntax == level_zero) {  // Level Zero reads an empty mask as no mask.
    changes["ONEAPI_DEVICE_SELECTOR"] = chosen.empty() ? "!level_zero:*;!opencl:gpu" : "level_zero:gpu";
  }
  if (pool.syntax == tpu) probing::set_tpu_bounds(pool, chosen.size(), changes);
  return changes;
}

}  // namespace gangway
