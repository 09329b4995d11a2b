#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>
#include <gangway/placement/detail/solver/solver.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway::detail::placing {

/// One placement group in the ledger: its request (bundles or TPU slices), its status and what it has reserved.
struct reservation {
  validated_request request;
  std::optional<slice_layout> slices;
  std::string name;
  bool release_on_loss = false;

  std::vector<reserved_bundle_id> reserved_ids;  ///< By bundle; 0 if that bundle is not placed.
  placement_status status;
  bool is_tried = false;
  solution when_idle;                   ///< The cached outcome on idle nodes, without its placements.
  std::uint64_t when_idle_version = 0;  ///< The `nodes_version` for which that was computed.

  explicit reservation(const placement_request& given);
  explicit reservation(const slice_request& given) : reservation{as_bundles(given)} { slices.emplace(given); }

  bool holds_any() const;

  /// Solves, within `view`, for the bundles that are not placed.
  solution solve_missing(const std::vector<node_resources>& view, const cluster_resources& cluster) const;

  /// Solves for all bundles, as if the group held none.
  solution solve_all(const std::vector<node_resources>& view) const;

  void commit(std::vector<bundle_placement> placements, cluster_resources& cluster);

  /// Releases the bundles on a lost node, and the rest of their TPU slice. False if there were none.
  bool on_node_lost(const std::string& node, cluster_resources& cluster);

  void release_all(cluster_resources& cluster) { release_range(0, reserved_ids.size(), cluster); }

  /// Adds the group's resources to `view` (`sign` is 1) or subtracts them (-1), to simulate releasing or keeping them.
  void add_to_view(std::vector<node_resources>& view, const cluster_resources& cluster, int sign) const;

  /// Hides from later groups, in `view`, each resource that this one requests on a node that could take its bundle.
  void claim(std::vector<node_resources>& view, const cluster_resources& cluster) const;

 private:
  static placement_request as_bundles(const slice_request& given);

  void release_range(std::size_t first, std::size_t count, cluster_resources& cluster);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/reservation.ipp>
#endif
