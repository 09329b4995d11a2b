#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <gangway/elastic/worker_placement.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>

namespace gangway::detail::control {

/// In a job's ledger, a host's slots are one more resource, of which each worker takes 1.
inline constexpr const char* slot_resource = "slots";

inline bool asks_for_placement(const worker_placement& wish) {
  return !wish.resources.empty() || !wish.selector.empty() || wish.group || wish.slices ||
         wish.strategy != strategy::pack;
}

/// A role's `worker_placement` in the ledger's terms. Making one checks it.
struct seating {
  placing::unit_map demand;  ///< Each worker's, with its slot. Empty if it takes a whole bundle.
  placement_request own;     ///< The bundle of one worker, in a role with no group.
  std::optional<placement_request> group;
  std::optional<slice_request> slices;
  std::vector<int> seats;  ///< By bundle of either of those: how many workers it is for.

  /// The role needs `least` workers. With no `most`, it has one in each bundle if that is more.
  seating(const worker_placement& wish, const std::string& role, int least, std::optional<std::int64_t> most)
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

  bool is_grouped() const { return group || slices; }

 private:
  void require(bool holds, std::string_view flaw) const {
    if (!holds) fail(errc::invalid_argument, "{}: {}", asker_, flaw);
  }

  resource_map with_slots(resource_map amounts, int count) const {
    require(amounts.emplace(slot_resource, count).second, "the resource \"slots\" is the driver's own");
    return amounts;
  }

  std::int64_t room_in(const placing::unit_map& bundle) const {
    std::int64_t room = demand.empty() ? 1 : std::numeric_limits<int>::max();
    for (const auto& [name, need] : demand) {
      const placing::units has = bundle.contains(name) ? bundle.at(name) : 0;
      const bool is_by_device = placing::is_shared_kind(name) && need < placing::one && has > placing::one;
      room = std::min(room, is_by_device ? has / placing::one * (placing::one / need) : has / need);
    }
    return room;
  }

  /// Workers go round the bundles, so that each has one before any has two.
  void count_seats(const placing::order& bundles, int least, std::optional<std::int64_t> most) {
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

  std::string asker_;
};

}  // namespace gangway::detail::control
