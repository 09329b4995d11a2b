#pragma once

#include <fmt/format.h>

#include <gangway/probe/inventory.hpp>

namespace gangway {

GANGWAY_INLINE const device_pool* inventory::pool(std::string_view kind) const {
  for (const device_pool& each : pools) {
    if (each.kind == kind) return &each;
  }
  return nullptr;
}

GANGWAY_INLINE std::map<std::string, double> inventory::resources() const {
  auto all = amounts;
  for (const auto& each : pools) all[each.kind] = static_cast<double>(each.devices.size());
  return all;
}

GANGWAY_INLINE std::string format_ranges(const std::vector<int>& ascending) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < ascending.size(); first = ++last) {
    while (last + 1 < ascending.size() && ascending[last + 1] == ascending[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", ascending[first]);
    if (last > first) text += fmt::format("-{}", ascending[last]);
  }
  return text;
}

}  // namespace gangway
