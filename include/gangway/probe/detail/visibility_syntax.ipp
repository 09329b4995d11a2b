#pragma once

#include <gangway/probe/detail/visibility_syntax.hpp>

namespace gangway::detail::probing {

inline std::optional<std::string> index_in(std::string_view entry) {
  const auto number = number_below(max_devices, entry);
  return number ? std::optional{std::to_string(*number)} : std::nullopt;
}

GANGWAY_INLINE device_names parse_id_list(const visibility_variable& given) {
  device_names listed;
  for (const auto entry : words_of(given.content, ",")) {
    if (!trim(entry).empty()) listed.emplace_back(trim(entry));
  }
  return listed;
}

GANGWAY_INLINE device_names parse_gpu_list(const visibility_variable& given) {
  device_names listed;
  for (std::string_view rest = given.content;; rest.remove_prefix(rest.find(',') + 1)) {
    const auto entry = trim(rest.substr(0, rest.find(',')));
    const auto index = index_in(entry);
    if (!index && !is_uuid(entry)) break;
    listed.push_back(index.value_or(std::string{entry}));
    if (rest.find(',') == std::string_view::npos) break;
  }
  return listed;
}

GANGWAY_INLINE device_names parse_rocr_list(const visibility_variable& given) {
  std::string text = lower_case(given.content);
  for (auto at = text.find("gpu-"); at != std::string::npos; at = text.find("gpu-", at)) text.replace(at, 3, "GPU");
  return parse_gpu_list({given.variable, text});
}

GANGWAY_INLINE device_names parse_index_list(const visibility_variable& given, bool ascending) {
  device_names listed;
  for (int previous = -1; const auto& entry : parse_id_list(given)) {
    const auto number = number_below(max_devices, entry);
    if (!number) given.reject(fmt::format("should be numbers below {}, with commas between them", max_devices));
    if (ascending && *number < previous) given.reject("should be in ascending order");
    previous = *number;
    listed.push_back(std::to_string(*number));
  }
  return listed;
}

GANGWAY_INLINE device_names parse_range_list(const visibility_variable& given) {
  const auto numbers = expand_ranges(given.content, max_devices);
  if (!numbers) given.reject(fmt::format("should be numbers or ascending ranges below {}, such as 0-3,8", max_devices));
  device_names listed;
  for (const int number : *numbers) listed.push_back(std::to_string(number));
  return listed;
}

/// A device or one of its tiles: "1", "1.0". "1.*" (all tiles) means the whole device.
inline std::string tile_name(const visibility_variable& given, std::string_view entry) {
  std::string name;
  for (const auto part : words_of(entry, ".")) {
    if (part == "*" && !name.empty()) break;
    const auto index = index_in(part);
    if (!index) given.reject(fmt::format("has {}, which is neither a device nor a tile number", excerpt(entry)));
    name.append(name.empty() ? "" : ".").append(*index);
  }
  if (name.empty()) given.reject("has an entry that is only dots");
  return name;
}

GANGWAY_INLINE device_names parse_tile_list(const visibility_variable& given) {
  device_names listed = parse_id_list(given);
  for (auto& name : listed) name = tile_name(given, name);
  return listed;
}

GANGWAY_INLINE device_names parse_oneapi_selector(const visibility_variable& given, std::size_t count) {
  device_names every, accepted, discarded;
  for (std::size_t index = 0; index < count; ++index) every.push_back(std::to_string(index));
  const std::string text = lower_case(given.content);
  bool only_discards = true;
  for (auto term : words_of(trim(text), ";")) {
    const bool discards = trim(term).starts_with('!');
    only_discards = only_discards && discards;
    const auto halves = words_of(trim(term).substr(discards ? 1 : 0), ":");
    if (halves.size() != 2) given.reject("should be terms of the form backend:devices, with semicolons between them");
    if (trim(halves[0]) != "level_zero" && trim(halves[0]) != "*") continue;
    device_names& into = discards ? discarded : accepted;
    for (const auto& entry : parse_id_list({.content = std::string{halves[1]}})) {
      const auto type = entry.substr(0, entry.find('.'));
      if (type == "cpu" || type == "fpga") continue;
      for (const auto& name : type == "*" || type == "gpu" ? every : device_names{tile_name(given, entry)}) {
        if (std::ranges::count(into, name) == 0) into.push_back(name);  // Terms may overlap.
      }
    }
  }
  if (only_discards) accepted = every;
  std::erase_if(accepted, [&](const std::string& name) {
    return std::ranges::any_of(discarded,
                               [&](const auto& gone) { return name == gone || name.starts_with(gone + '.'); });
  });
  return accepted;
}

}  // namespace gangway::detail::probing
