#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/confine.hpp>

namespace gangway::detail::probing {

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

GANGWAY_INLINE std::string id_list(const std::vector<device>& devices) {
  std::string text;
  for (const auto& each : devices) text.append(text.empty() ? "" : ",").append(each.id);
  return text;
}

GANGWAY_INLINE std::string id_ranges(const std::vector<device>& ascending) {
  std::vector<int> numbers;
  for (const auto& each : ascending) {
    const auto number = number_below(max_devices, each.id);
    if (!number) fail(errc::invalid_argument, "{} is not the number of a core", excerpt(each.id));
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
  changes[pool.variable] = pool.syntax == neuron ? probing::id_ranges(chosen) : probing::id_list(chosen);
  if (pool.syntax == neuron) changes["NEURON_RT_NUM_CORES"] = std::nullopt;
  // An upper layer counts within what the lower one leaves, so an inherited one must now let everything through.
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
