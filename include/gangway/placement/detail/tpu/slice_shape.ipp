#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/detail/tpu/slice_shape.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE const tpu_generation* find_generation(std::string_view text) {
  const std::string name = lower_case(trim(text));
  const auto found = std::ranges::find_if(
      tpu_generations, [&](const tpu_generation& each) { return each.name == name || each.other_name == name; });
  return found == tpu_generations.end() ? nullptr : &*found;
}

GANGWAY_INLINE slice_shape::slice_shape(std::string_view generation_given, std::string_view topology_given)
    : topology{lower_case(trim(topology_given))} {
  const tpu_generation* kind = find_generation(generation_given);
  if (kind == nullptr) {
    fail(errc::invalid_argument, "a TPU generation is v2, v3, v4, v5p, v5e, v6e or v7x, but this is {}",
         excerpt(generation_given));
  }
  std::vector<int> sides;
  for (const auto side : words_of(topology, "x")) sides.push_back(parse_integer<int>(side).value_or(0));
  if (!exists(*kind, sides)) {
    const auto& cubes = kind->largest_cubes;
    fail(errc::invalid_argument, "TPU {} has no topology {}; it has {}{}", kind->name, excerpt(topology_given),
         kind->topologies, cubes[0] == 0 ? "" : fmt::format(" and multiples of 4 up to {}", fmt::join(cubes, "x")));
  }
  for (const int side : sides) chips *= side;
  if (kind->cores_per_chip == 1 && chips <= 8) chips_per_host = chips;
  generation = kind->name;
  pod_type = fmt::format("{}-{}", generation, chips * kind->cores_per_chip);
}

GANGWAY_INLINE bool slice_shape::exists(const tpu_generation& kind, const std::vector<int>& sides) const {
  const auto listed = words_of(kind.topologies);
  if (std::ranges::find(listed, topology) != listed.end()) return true;
  const auto is_cubes = [](int side, int most) { return side >= 4 && side <= most && side % 4 == 0; };
  return topology == fmt::format("{}", fmt::join(sides, "x")) &&
         std::ranges::equal(sides, kind.largest_cubes, is_cubes);
}

}  // namespace gangway::detail::placing
