#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/visibility.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE visibility::visibility(device_pool& pool, bool configured, std::vector<std::string>& warnings)
    : pool_{pool}, configured_{configured}, warnings_{warnings} {}

GANGWAY_INLINE std::string visibility::apply(const probe_context& context) {
  const auto narrow_by = [&](const std::string& variable, auto grammar) {
    const auto content = context.variable(variable);
    if (!content) return false;
    const setting given{variable, *content};
    narrow(given, given.hides_all() ? names{} : grammar(given));
    return true;
  };
  const auto indices = [&](const setting& given) { return index_names(given, pool_.syntax == device_syntax::ascend); };
  switch (pool_.syntax) {
    case device_syntax::list:
      narrow_by(pool_.variable, plain_names);
      break;
    case device_syntax::cuda:
      narrow_by(pool_.variable, gpu_names);
      break;
    case device_syntax::neuron:
      narrow_by(pool_.variable, range_names);
      break;
    case device_syntax::tpu:
    case device_syntax::habana:
    case device_syntax::ascend:
      narrow_by(pool_.variable, indices);
      break;
    case device_syntax::rocm:
      narrow_by(pool_.variable, gpu_names);
      if (!narrow_by("HIP_VISIBLE_DEVICES", gpu_names)) narrow_by("CUDA_VISIBLE_DEVICES", gpu_names);
      break;
    case device_syntax::level_zero:
      if (narrow_by(pool_.variable, tile_names)) sort_by_id(pool_.devices);  // A mask has no order.
      narrow_by("ONEAPI_DEVICE_SELECTOR",
                [&](const setting& given) { return selector_names(given, pool_.devices.size()); });
      break;
  }
  return applied_;
}

GANGWAY_INLINE const device* visibility::find(const std::string& name) const {
  const auto& devices = pool_.devices;
  if (const auto position = parse_integer<std::size_t>(name); position && is_second_layer()) {
    return *position < devices.size() ? &devices[*position] : nullptr;
  }
  const auto exact =
      std::ranges::find_if(devices, [&](const device& each) { return each.id == name || each.alias == name; });
  if (exact != devices.end()) return &*exact;
  const auto begins_so = [&](const device& each) { return each.id.starts_with(name) || each.alias.starts_with(name); };
  if (!is_uuid(name) || std::ranges::count_if(devices, begins_so) != 1) return nullptr;
  return &*std::ranges::find_if(devices, begins_so);
}

GANGWAY_INLINE void visibility::narrow(const setting& given, const names& listed) {
  if (std::ssize(listed) > max_devices) given.refuse(fmt::format("lists over {} devices", max_devices));
  std::vector<device> left;
  names taken, unknown;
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

GANGWAY_INLINE void visibility::claim(const setting& given, const std::string& key, names& taken) {
  for (const auto& other : taken) {
    if (key.starts_with(other) || other.starts_with(key)) given.refuse("names a device twice");
  }
  taken.push_back(key);
}

}  // namespace gangway::detail::probing
