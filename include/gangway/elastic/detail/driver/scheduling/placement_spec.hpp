#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>

namespace gangway::detail::control {

/// In a job's ledger, a host's slots are one more resource, of which each worker takes 1.
inline constexpr const char* slot_resource = "slots";

bool asks_for_placement(const worker_placement& wish);

/// A role's `worker_placement` in the ledger's terms. Making one checks it.
struct seating {
  placing::unit_map demand;  ///< Each worker's, with its slot. Empty if it takes a whole bundle.
  placement_request own;     ///< The bundle of one worker, in a role with no group.
  std::optional<placement_request> group;
  std::optional<slice_request> slices;
  std::vector<int> seats;  ///< By bundle of either of those: how many workers it is for.

  /// The role needs `least` workers. With no `most`, it has one in each bundle if that is more.
  seating(const worker_placement& wish, const std::string& role, int least, std::optional<std::int64_t> most);

  bool is_grouped() const { return group || slices; }

 private:
  void require(bool holds, std::string_view flaw) const;

  resource_map with_slots(resource_map amounts, int count) const;

  std::int64_t room_in(const placing::unit_map& bundle) const;

  /// Workers go round the bundles, so that each has one before any has two.
  void count_seats(const placing::order& bundles, int least, std::optional<std::int64_t> most);

  std::string asker_;
};

seating seating_of(const role& sizes);

/// Whether the job uses resources. If not, agents do not probe their hosts and the driver keeps no ledger.
bool has_resources(const job_options& options);

/// The entries of `options.nodes` that apply to a host: first those for every host, then those that name it.
std::vector<const node*> settings_for(const job_options& options, const std::string& host);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/placement_spec.ipp>
#endif
