#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::placing {

/// What is left of a search budget.
struct effort {
  std::int64_t left = 0;
  bool ran_out = false;  ///< Something went untried, so a failure proves nothing.

  bool spend(std::int64_t tries = 1);
};

/// The devices for each of the `demands`, if they all fit. A share comes from one device, the fullest that will do.
std::optional<std::vector<std::vector<int>>> deal_devices(const pool& from, const std::vector<units>& demands,
                                                          effort& budget);

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/assign_devices.ipp>
#endif
