#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>

namespace gangway::detail::control {

/// In a job's ledger, a host's slots are a resource like any other. Each worker takes 1.
inline constexpr const char* slot_resource = "slots";

bool asks_for_placement(const worker_placement& placement);

/// Whether the job uses resources. If not, agents do not probe their hosts and the driver keeps no ledger.
bool has_resources(const job_options& options);

/// The entries of `options.nodes` that apply to a host: first those for every host, then those that name it.
std::vector<const node*> node_overrides(const job_options& options, const std::string& host);

/// A role's `worker_placement`, translated into requests to the ledger.
struct placement_spec {
  /// Throws if the role's placement is invalid.
  explicit placement_spec(const role& config);

  placing::unit_map demand;      ///< Per worker, including its slot. Empty if a worker takes a whole bundle.
  placement_request per_worker;  ///< The bundle of one worker, for a role without a placement group.
  std::optional<placement_request> group;
  std::optional<slice_request> slices;
  std::vector<int> workers_per_bundle;  ///< For the bundles of `group` or `slices`.

  bool is_grouped() const { return group || slices; }

 private:
  void require(bool holds, std::string_view flaw) const;

  resource_map with_slots(resource_map amounts, int count) const;

  /// How many workers fit in a bundle.
  std::int64_t capacity_of(const placing::unit_map& bundle) const;

  /// Fills `workers_per_bundle` round-robin. A role without a maximum gets one worker in each bundle, or its minimum if
  /// that is more.
  void distribute_workers(const placing::validated_request& bundles, const role& config);

  std::string label_;  ///< Names the role in error messages.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/placement_spec.ipp>
#endif
