#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail::placing {

struct tpu_generation {
  std::string_view name, other_name;
  int cores_per_chip;
  std::string_view topologies;
  std::array<int, 3> largest_cubes{};  ///< Any sides that are multiples of 4, up to these, will do as well.
};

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

const tpu_generation* find_generation(std::string_view text);

/// One slice of a generation and topology that exist.
struct slice_shape {
  std::string generation, topology, pod_type;
  int chips = 1;
  int chips_per_host = 4;

  slice_shape(std::string_view generation_given, std::string_view topology_given);

 private:
  bool exists(const tpu_generation& kind, const std::vector<int>& sides) const;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/tpu/slice_shape.ipp>
#endif
