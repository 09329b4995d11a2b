#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool asks_for_placement(const worker_placement& wish) {
  return !wish.resources.empty() || !wish.selector.empty() || wish.group || wish.slices ||
         wish.strategy != strategy::pack;
}

GANGWAY_INLINE seating::seating(const worker_placement& wish, const std::string& role, int least,
                                std::optional<std::int64_t> most)
    : group{wish.group}, slices{wish.slices}, asker_{"role " + excerpt(role)} {
  require(!group || !slices, "it has both a group and slices");
  require(!is_grouped() || (wish.selector.empty() && wish.strategy == strategy::pack),
          "a group has its own strategy and selectors");
  demand = placing::demand_of(wish.resources, asker_);
  static_cast<void>(placing::selector{wish.selector, asker_});
  own = {{with_slots(wish.resources, 1)}, wish.strategy, {wish.selector}};
  if (group) {
    count_seats(placing::order{*group}, least, most);
    for (std::size_t at = 0; at < seats.size(); ++at) group->bundles[at] = with_slots(group->bundles[at], seats[at]);
  } else if (slices) {
    const slice_layout layout{*slices};
    count_seats(placing::order{{std::vector<resource_map>(layout.bundles(), layout.bundle())}}, least, most);
    slices->bundle = with_slots(layout.bundle(), seats.front());
  }
  if (!demand.empty() || !is_grouped()) demand[slot_resource] = placing::one;
}

GANGWAY_INLINE void seating::require(bool holds, std::string_view flaw) const {
  if (!holds) fail(errc::invalid_argument, "{}: {}", asker_, flaw);
}

GANGWAY_INLINE resource_map seating::with_slots(resource_map amounts, int count) const {
  require(amounts.emplace(slot_resource, count).second, "the resource \"slots\" is the driver's own");
  return amounts;
}

GANGWAY_INLINE std::int64_t seating::room_in(const placing::unit_map& bundle) const {
  std::int64_t room = demand.empty() ? 1 : std::numeric_limits<int>::max();
  for (const auto& [name, need] : demand) {
    const placing::units has = bundle.contains(name) ? bundle.at(name) : 0;
    const bool is_by_device = placing::is_shared_kind(name) && need < placing::one && has > placing::one;
    room = std::min(room, is_by_device ? has / placing::one * (placing::one / need) : has / need);
  }
  return room;
}

GANGWAY_INLINE void seating::count_seats(const placing::order& bundles, int least, std::optional<std::int64_t> most) {
  std::vector<std::int64_t> room;
  std::vector<std::size_t> open;
  for (const std::size_t at : bundles.all_bundles()) {
    if (room.emplace_back(room_in(bundles.amounts_of(at))) > 0) open.push_back(at);
  }
  require(!open.empty(), fmt::format("a worker's {} fits in no bundle", placing::describe(demand)));
  const auto wanted =
      std::min<std::int64_t>(most.value_or(std::max<std::int64_t>(least, std::ssize(open))), placing::max_bundles);
  seats.resize(room.size());
  std::int64_t total = 0;
  while (total < wanted && !open.empty()) {
    for (std::size_t at = 0; at < open.size() && total < wanted; ++at, ++total) ++seats[open[at]];
    std::erase_if(open, [&](std::size_t at) { return seats[at] == room[at]; });
  }
  require(total >= least, fmt::format("it needs {} workers, but its bundles have room for {}", least, total));
}

GANGWAY_INLINE seating seating_of(const role& sizes) {
  const std::int64_t most = std::int64_t{sizes.max_workers} + sizes.spares;
  return {sizes.placement, sizes.name, workers_needed(sizes, true),
          sizes.max_workers == unlimited ? std::nullopt : std::optional{most}};
}

GANGWAY_INLINE bool has_resources(const job_options& options) {
  const auto asks = [](const role& each) { return asks_for_placement(each.placement); };
  return !options.nodes.empty() || std::ranges::any_of(roles_of(options), asks);
}

GANGWAY_INLINE std::vector<const node*> settings_for(const job_options& options, const std::string& host) {
  std::vector<const node*> found;
  for (const std::string& name : {std::string{}, host}) {
    for (const node& each : options.nodes) {
      if (each.name == name) found.push_back(&each);
    }
  }
  return found;
}

}  // namespace gangway::detail::control
