// The TPU generations and the slice topologies that each of them offers.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail::placing {

struct tpu_generation {
  std::string_view name, alias;
  int cores_per_chip;
  std::string_view topologies;
  std::array<int, 3> largest_cubes{};  ///< Also valid: any sides that are multiples of 4, up to these.
};

/// Null if the name is unknown.
const tpu_generation* find_generation(std::string_view text);

/// The size of one slice. The constructor throws `errc::invalid_argument` for an unknown generation or topology.
struct slice_shape {
  std::string generation, topology, pod_type;
  int chips = 1;
  int chips_per_host = 4;

  slice_shape(std::string_view generation_given, std::string_view topology_given);

 private:
  bool is_valid_topology(const tpu_generation& kind, const std::vector<int>& sides) const;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/tpu/slice_shape.ipp>
#endif
