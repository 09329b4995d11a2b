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
  if (pool.syntax == tpu && (chosen.size() == 1 || chosen.size() == 2)) {
    changes["TPU_HOST_BOUNDS"] = "1,1,1";
    changes["TPU_CHIPS_PER_HOST_BOUNDS"] = fmt::format("1,{},1", chosen.size());
  } else if (pool.syntax == tpu && !chosen.empty() && chosen.size() == pool.devices.size()) {
    changes["TPU_HOST_BOUNDS"] = changes["TPU_CHIPS_PER_HOST_BOUNDS"] = std::nullopt;
  }
  return changes;
}

}  // namespace gangway
