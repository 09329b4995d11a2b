#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gangway {

enum class placement_outcome : std::uint8_t {
  placed,
  busy,          ///< It would fit on idle nodes, but earlier groups hold or await the resources.
  never,         ///< It would not fit on these nodes even if they were idle.
  budget_spent,  ///< The search budget ran out before the solver could decide.
};

/// The node and devices that one bundle was given.
struct placed_bundle {
  std::string node;                                 ///< Empty while the bundle is not placed.
  std::map<std::string, std::vector<int>> devices;  ///< Indices of the devices that it holds or shares, by kind.

  friend bool operator==(const placed_bundle&, const placed_bundle&) = default;
};

/// Where a request's bundles are placed, or why they could not be.
struct placement {
  placement_outcome outcome = placement_outcome::busy;
  std::string reason;                  ///< Empty once placed.
  std::vector<placed_bundle> bundles;  ///< In the request's order.

  bool placed() const { return outcome == placement_outcome::placed; }

  friend bool operator==(const placement&, const placement&) = default;
};

enum class placement_state : std::uint8_t {
  pending,       ///< Holds nothing yet.
  created,       ///< Holds every bundle.
  rescheduling,  ///< Has lost a node, and waits for resources again.
  removed,       ///< Final.
};

/// A snapshot of a placement group's state.
struct placement_status : placement {
  placement_state state = placement_state::pending;

  friend bool operator==(const placement_status&, const placement_status&) = default;
};

}  // namespace gangway
