#pragma once

#include <algorithm>
#include <limits>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool asks_for_placement(const worker_placement& placement) {
  return !placement.resources.empty() || !placement.selector.empty() || placement.group || placement.slices ||
         placement.strategy != strategy::pack;
}

GANGWAY_INLINE placement_spec::placement_spec(const role& config)
    : group{config.placement.group}, slices{config.placement.slices}, label_{"role " + excerpt(config.name)} {
  const worker_placement& placement = config.placement;
  require(!group || !slices, "its placement has both a group and slices; set only one");
  require(!is_grouped() || (placement.selector.empty() && placement.strategy == strategy::pack),
          "a placement with a group or slices cannot also have a strategy or a selector");
  demand = placing::demand_of(placement.resources, label_);
  static_cast<void>(placing::label_selector{placement.selector, label_});
  per_worker = {{with_slots(placement.resources, 1)}, placement.strategy, {placement.selector}};
  if (group) {
    distribute_workers(placing::validated_request{*group}, config);
    for (std::size_t at = 0; at < workers_per_bundle.size(); ++at) {
      group->bundles[at] = with_slots(group->bundles[at], workers_per_bundle[at]);
    }
  } else if (slices) {
    const slice_layout layout{*slices};
    distribute_workers(placing::validated_request{{std::vector<resource_map>(layout.bundles(), layout.bundle())}},
                       config);
    slices->bundle = with_slots(layout.bundle(), workers_per_bundle.front());
  }
  if (!demand.empty() || !is_grouped()) demand[slot_resource] = placing::one;
}

GANGWAY_INLINE void placement_spec::require(bool holds, std::string_view flaw) const {
  if (!holds) fail(errc::invalid_argument, "{}: {}", label_, flaw);
}

GANGWAY_INLINE resource_map placement_spec::with_slots(resource_map amounts, int count) const {
  require(amounts.emplace(slot_resource, count).second,
          "the resource \"slots\" is reserved for the driver; use another name");
  return amounts;
}

GANGWAY_INLINE std::int64_t placement_spec::capacity_of(const placing::unit_map& bundle) const {
  std::int64_t capacity = demand.empty() ? 1 : std::numeric_limits<int>::max();
  for (const auto& [name, need] : demand) {
    const placing::units has = bundle.contains(name) ? bundle.at(name) : 0;
    const bool is_by_device = placing::is_shared_kind(name) && need < placing::one && has > placing::one;
    capacity = std::min(capacity, is_by_device ? has / placing::one * (placing::one / need) : has / need);
  }
  return capacity;
}

GANGWAY_INLINE void placement_spec::distribute_workers(const placing::validated_request& bundles, const role& config) {
  std::vector<std::int64_t> capacity;
  std::vector<std::size_t> open;
  for (const std::size_t at : bundles.all_bundles()) {
    if (capacity.emplace_back(capacity_of(bundles.amounts_of(at))) > 0) open.push_back(at);
  }
  require(!open.empty(), fmt::format("a worker's {} fits in no bundle", placing::describe(demand)));
  const int least = workers_needed(config, true);
  const std::int64_t most = config.max_workers == unlimited ? std::max<std::int64_t>(least, std::ssize(open))
                                                            : std::int64_t{config.max_workers} + config.spares;
  const auto wanted = std::min<std::int64_t>(most, placing::max_bundles);
  workers_per_bundle.resize(capacity.size());
  std::int64_t total = 0;
  while (total < wanted && !open.empty()) {
    for (std::size_t at = 0; at < open.size() && total < wanted; ++at, ++total) ++workers_per_bundle[open[at]];
    std::erase_if(open, [&](std::size_t at) { return workers_per_bundle[at] == capacity[at]; });
  }
  require(total >= least, fmt::format("it needs {} workers, but its bundles have room for {}", least, total));
}

GANGWAY_INLINE bool has_resources(const job_options& options) {
  const auto asks = [](const role& each) { return asks_for_placement(each.placement); };
  return !options.nodes.empty() || std::ranges::any_of(roles_of(options), asks);
}

GANGWAY_INLINE std::vector<const node*> node_overrides(const job_options& options, const std::string& host) {
  std::vector<const node*> found;
  for (const std::string& name : {std::string{}, host}) {
    for (const node& each : options.nodes) {
      if (each.name == name) found.push_back(&each);
    }
  }
  return found;
}

}  // namespace gangway::detail::control
