#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gangway {

enum class placement_outcome : std::uint8_t {
  placed,
  busy,          ///< It fits on these nodes, but not beside the groups that came first.
  never,         ///< It would not fit on these nodes even if they were idle.
  budget_spent,  ///< The search ended before it could tell.
};

struct placed_bundle {
  std::string node;                                 ///< Empty while it has none.
  std::map<std::string, std::vector<int>> devices;  ///< By kind: the indices of those that it holds or shares.

  friend bool operator==(const placed_bundle&, const placed_bundle&) = default;
};

/// Where a request's bundles are, or why they are not.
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
  rescheduling,  ///< Has lost a node, and waits for room again.
  removed,       ///< Final.
};

/// A placement group at one moment.
struct placement_status : placement {
  placement_state state = placement_state::pending;

  friend bool operator==(const placement_status&, const placement_status&) = default;
};

}  // namespace gangway
