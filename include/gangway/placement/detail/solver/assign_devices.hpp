// Chooses which of a node's devices each bundle gets: whole devices, or a share of one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::placing {

/// The number of steps that the solver may still take.
struct search_budget {
  std::int64_t left = 0;
  bool is_exhausted = false;  ///< The search was cut short, so a failure does not prove infeasibility.

  /// False if the budget does not cover them.
  bool spend(std::int64_t tries = 1);
};

/// Whether a process must be given consecutive devices: Neuron's runtime takes one range of cores, and TPU chips must
/// form a rectangle.
inline bool needs_adjacent_devices(std::string_view kind) { return kind == "neuron_cores" || kind == "TPU"; }

/// The device indices for each of the `demands`, if all fit. A share goes to the fullest device that has room.
std::optional<std::vector<std::vector<int>>> assign_devices(const pool& from, const std::vector<units>& demands,
                                                            search_budget& budget);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/assign_devices.ipp>
#endif
