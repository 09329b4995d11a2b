#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/visibility_filter.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE visibility_filter::visibility_filter(device_pool& pool, bool configured,
                                                    std::vector<std::string>& warnings)
    : pool_{pool}, configured_{configured}, warnings_{warnings} {}

GANGWAY_INLINE std::string visibility_filter::apply(const probe_context& context) {
  const auto narrow_by = [&](const std::string& variable, auto grammar) {
    const auto content = context.variable(variable);
    if (!content) return false;
    const visibility_variable given{variable, *content};
    narrow(given, given.hides_all() ? device_names{} : grammar(given));
    return true;
  };
  const auto indices = [&](const visibility_variable& given) {
    return parse_index_list(given, pool_.syntax == device_syntax::ascend);
  };
  switch (pool_.syntax) {
    case device_syntax::list:
      narrow_by(pool_.variable, parse_id_list);
      break;
    case device_syntax::cuda:
      narrow_by(pool_.variable, parse_gpu_list);
      break;
    case device_syntax::neuron:
      narrow_by(pool_.variable, parse_range_list);
      break;
    case device_syntax::tpu:
    case device_syntax::habana:
    case device_syntax::ascend:
      narrow_by(pool_.variable, indices);
      break;
    case device_syntax::rocm:
      narrow_by(pool_.variable, parse_rocr_list);
      if (!narrow_by("HIP_VISIBLE_DEVICES", parse_gpu_list)) narrow_by("CUDA_VISIBLE_DEVICES", parse_gpu_list);
      break;
    case device_syntax::level_zero:
      if (narrow_by(pool_.variable, parse_tile_list)) sort_by_id(pool_.devices);  // A mask has no order.
      narrow_by("ONEAPI_DEVICE_SELECTOR",
                [&](const visibility_variable& given) { return parse_oneapi_selector(given, pool_.devices.size()); });
      break;
  }
  return applied_;
}

GANGWAY_INLINE const device* visibility_filter::find(const std::string& name) const {
  const auto& devices = pool_.devices;
  if (const auto position = parse_integer<std::size_t>(name); position && is_second_layer()) {
    return *position < devices.size() ? &devices[*position] : nullptr;
  }
  const auto exact =
      std::ranges::find_if(devices, [&](const device& each) { return each.id == name || each.alias == name; });
  if (exact != devices.end()) return &*exact;
  const auto has_prefix = [&](const device& each) { return each.id.starts_with(name) || each.alias.starts_with(name); };
  if (!is_uuid(name) || std::ranges::count_if(devices, has_prefix) != 1) return nullptr;
  return &*std::ranges::find_if(devices, has_prefix);
}

GANGWAY_INLINE void visibility_filter::narrow(const visibility_variable& given, const device_names& listed) {
  if (std::ssize(listed) > max_devices) given.reject(fmt::format("lists over {} devices", max_devices));
  std::vector<device> left;
  device_names taken, unknown;
  for (const auto& name : listed) {
    const auto dot = pool_.syntax == device_syntax::level_zero ? name.find('.') : std::string::npos;
    const std::string base = name.substr(0, dot), tile = name.substr(base.size());
    const device* found = find(base);
    if (found == nullptr && (!configured_ || is_second_layer())) {
      unknown.push_back(name);
      if (pool_.syntax == device_syntax::cuda || pool_.syntax == device_syntax::rocm) break;
      continue;
    }
    device chosen = found != nullptr ? *found : device{.id = base};
    chosen.id += tile;
    if (!chosen.hardware_id.empty()) chosen.hardware_id += tile;
    claim(given, chosen.id + '.', taken);
    // Workers get the user's own spelling, since CUDA need not number devices as NVML does.
    if (!is_second_layer() && chosen.id != name) chosen.alias = std::exchange(chosen.id, name);
    left.push_back(std::move(chosen));
  }
  if (!unknown.empty()) {
    warnings_.push_back(
        fmt::format("{} names {}, but there is no such device", given.describe(), excerpt(unknown.front())));
  }
  pool_.devices = std::move(left);
  applied_.append(is_second_layer() ? " with " : "").append(given.describe());
}

GANGWAY_INLINE void visibility_filter::claim(const visibility_variable& given, const std::string& key,
                                             device_names& taken) {
  for (const auto& other : taken) {
    if (key.starts_with(other) || other.starts_with(key)) given.reject("names a device twice");
  }
  taken.push_back(key);
}

}  // namespace gangway::detail::probing
