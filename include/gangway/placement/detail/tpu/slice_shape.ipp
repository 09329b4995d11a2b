#pragma once

#include <algorithm>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/tpu/slice_shape.hpp>

namespace gangway::detail::placing {

inline constexpr std::string_view small_cubes = "2x2x1 2x2x2 2x2x4 2x4x4";
inline constexpr std::string_view lite_grids = "1x1 2x2 2x4 2x8 4x4 4x8 8x8 8x16 16x16";
inline constexpr std::array<tpu_generation, 7> tpu_generations{{
    {"v2", "v2", 2, "4x4 4x8 8x8 8x16 16x16"},
    {"v3", "v3", 2, "4x4 4x8 8x8 8x16 16x16 16x32 32x32"},
    {"v4", "v4", 2, small_cubes, {12, 12, 16}},
    {"v5p", "v5p", 2, small_cubes, {16, 16, 24}},
    {"v5litepod", "v5e", 1, lite_grids},
    {"v6e", "v6e", 1, lite_grids},
    {"v7x", "tpu7x", 2, "2x2x1 2x2x2 2x2x4 2x4x4 4x4x4 4x4x8 4x8x8 8x8x8 8x8x16 8x16x16"},
}};

GANGWAY_INLINE const tpu_generation* find_generation(std::string_view text) {
  const std::string name = lower_case(trim(text));
  const auto found = std::ranges::find_if(
      tpu_generations, [&](const tpu_generation& each) { return each.name == name || each.alias == name; });
  return found == tpu_generations.end() ? nullptr : &*found;
}

GANGWAY_INLINE slice_shape::slice_shape(std::string_view generation_given, std::string_view topology_given)
    : topology{lower_case(trim(topology_given))} {
  const tpu_generation* kind = find_generation(generation_given);
  if (kind == nullptr) {
    fail(errc::invalid_argument, "unknown TPU generation {}; use v2, v3, v4, v5p, v5e, v6e or v7x",
         excerpt(generation_given));
  }
  std::vector<int> sides;
  for (const auto side : words_of(topology, "x")) sides.push_back(parse_integer<int>(side).value_or(0));
  if (!is_valid_topology(*kind, sides)) {
    const auto& cubes = kind->largest_cubes;
    fail(errc::invalid_argument, "TPU {} has no topology {}; it has {}{}", kind->name, excerpt(topology_given),
         kind->topologies, cubes[0] == 0 ? "" : fmt::format(" and multiples of 4 up to {}", fmt::join(cubes, "x")));
  }
  for (const int side : sides) chips *= side;
  if (kind->cores_per_chip == 1 && chips <= 8) chips_per_host = chips;
  generation = kind->name;
  pod_type = fmt::format("{}-{}", generation, chips * kind->cores_per_chip);
}

GANGWAY_INLINE bool slice_shape::is_valid_topology(const tpu_generation& kind, const std::vector<int>& sides) const {
  const auto listed = words_of(kind.topologies);
  if (std::ranges::find(listed, topology) != listed.end()) return true;
  const auto is_cubes = [](int side, int most) { return side >= 4 && side <= most && side % 4 == 0; };
  return topology == fmt::format("{}", fmt::join(sides, "x")) &&
         std::ranges::equal(sides, kind.largest_cubes, is_cubes);
}

}  // namespace gangway::detail::placing
