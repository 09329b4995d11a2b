// The placement solver's entry point, which `place`, the ledger and the driver's scheduler all use.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway::detail::placing {

/// The node and devices chosen for one bundle.
struct bundle_placement {
  std::size_t bundle = 0;
  std::size_t node = 0;  ///< A position in the `nodes` given to `solve`.
  device_map devices;
};

struct solution {
  placement_outcome outcome = placement_outcome::placed;  ///< `solve` knows no other groups, so never says `busy`.
  std::string reason;
  std::vector<bundle_placement> placements;

  bool placed() const { return outcome == placement_outcome::placed; }
};

/// Places the given bundles of a request. `held` counts, by node, its bundles that are already placed; it may be empty.
solution solve(const std::vector<node_resources>& nodes, const validated_request& request,
               std::span<const std::size_t> bundles, std::vector<int> held = {});

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/solver.ipp>
#endif
