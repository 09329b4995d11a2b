#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/node.hpp>

namespace gangway {

/// How the bundles of a placement group are distributed over the nodes.
enum class strategy : std::uint8_t {
  pack,           ///< On as few nodes as possible.
  spread,         ///< Evenly, on as many nodes as possible.
  strict_pack,    ///< All on one node.
  strict_spread,  ///< No two on the same node.
};

/// Parses a strategy's name in either case, with `_` or `-`. Throws `errc::invalid_argument` for any other text.
strategy parse_strategy(std::string_view text);

/// Bundles of resources that are reserved all together or not at all. Each bundle is placed on a single node.
struct placement_request {
  std::vector<resource_map> bundles;
  gangway::strategy strategy = gangway::strategy::pack;
  std::vector<label_map> selectors;  ///< Empty, or one label selector per bundle.
  std::string name;                  ///< Optional. Must be unique in the ledger.
  bool detached = false;             ///< The group outlives its handle and its client, until it is removed.
  bool release_on_loss = false;      ///< Losing a node releases every bundle, and the whole group is placed again.
  /// How many more steps the solver may take after its first arrangement has failed.
  std::int64_t search_budget = 2'000'000;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/request.ipp>
#endif
