#pragma once

#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/strategies.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway::detail::placing {

/// Where one bundle goes.
struct berth {
  std::size_t bundle = 0;
  std::size_t node = 0;  ///< Its position among the stocks.
  device_map devices;
};

struct solution {
  placement_outcome outcome = placement_outcome::placed;  ///< Never `busy`: it knows only the stocks that it was given.
  std::string reason;
  std::vector<berth> berths;

  bool placed() const { return outcome == placement_outcome::placed; }
};

/// Places some of an order's bundles. `held` counts, by node, the others that it has already; it may be empty.
solution solve(const std::vector<stock>& nodes, const order& request, std::span<const std::size_t> bundles,
               std::vector<int> held = {});

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/solver.ipp>
#endif
