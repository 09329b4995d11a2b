#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/options.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::control {

/// What one worker holds in the ledger, from its hiring until its process is gone.
struct seat {
  std::string host;
  placing::lease lease;
  std::size_t bundle = 0;  ///< In its role's group, if that has one.
};

/// Finds seats for one role: each in a bundle of its own, or else in the bundles of the role's group.
class role_seats {
 public:
  role_seats(placing::book& groups, const role& asked) : groups_{groups}, plan_{seating_of(asked)} {}

  bool is_grouped() const { return plan_.is_grouped(); }
  int group_size() const { return std::accumulate(plan_.seats.begin(), plan_.seats.end(), 0); }
  const std::optional<slice_request>& slices() const { return plan_.slices; }

  /// 0 until `reserve` is called.
  placing::group_id group_id() const { return group_; }
  const placing::reservation* group() const { return groups_.find(group_); }

  void reserve() {
    if (group_ != 0 || !is_grouped()) return;
    group_ = groups_.add(plan_.group ? placing::reservation{*plan_.group} : placing::reservation{*plan_.slices});
    groups_.settle();
  }

  /// As many as fit in `view` up to `most`, or none if that is under `least`. `held` counts the role's workers by node.
  std::vector<seat> take(const std::vector<placing::stock>& view, const std::vector<int>& held, std::size_t least,
                         std::size_t most) {
    if (is_grouped()) return take_in_group(view, most);
    most = std::min(most, free_slots(view));
    if (most < least) return {};
    const placing::order request = order_of(most);
    const auto all = request.all_bundles();
    placing::solution best;
    for (std::size_t count = most; least <= most; count = best.berths.empty() ? least : (least + most + 1) / 2) {
      placing::solution found = placing::solve(view, request, std::span{all}.first(count), held);
      found.placed() ? least = count + 1 : most = count - 1;
      if (found.placed()) best = std::move(found);
    }
    std::vector<seat> taken;
    for (placing::berth& each : best.berths) {
      const placing::holding_id own = groups_.land.hold(each.node, plan_.demand, std::move(each.devices));
      taken.push_back({view[each.node].about->name, groups_.land.draw(own, plan_.demand).value()});
      groups_.land.let_go(own);
    }
    return taken;
  }

  /// Whether `count` more workers would find room in `view`, or why not. It takes nothing.
  placing::solution try_out(const std::vector<placing::stock>& view, const std::vector<int>& held,
                            std::size_t count) const {
    if (!is_grouped()) {
      const placing::order request = order_of(std::min(count, placing::max_bundles));
      return placing::solve(view, request, request.all_bundles(), held);
    }
    if (group() == nullptr || group()->status.placed()) return {placement_outcome::busy};
    return group()->complete(view, groups_.land);
  }

 private:
  static std::size_t free_slots(const std::vector<placing::stock>& view) {
    placing::units free = 0;
    for (const placing::stock& each : view) {
      free += each.is_closed ? 0 : std::max<placing::units>(each.find(slot_resource)->free, 0);
    }
    return std::min<std::size_t>(free / placing::one, placing::max_bundles);
  }

  placing::order order_of(std::size_t count) const {
    placing::order request{plan_.own};
    request.wish_of.resize(count);
    return request;
  }

  std::vector<seat> take_in_group(const std::vector<placing::stock>& view, std::size_t most) {
    const placing::reservation* reserved = group();
    if (reserved == nullptr || reserved->status.state != placement_state::created) return {};
    std::vector<seat> taken;
    for (int round = 0, rounds = std::ranges::max(plan_.seats); round < rounds; ++round) {
      for (std::size_t bundle = 0; bundle < plan_.seats.size() && taken.size() < most; ++bundle) {
        const placing::holding& held = *groups_.land.find(reserved->holdings[bundle]);
        if (round >= plan_.seats[bundle] || held.leases != round) continue;
        if (view[groups_.land.position_of(held.node)].is_closed) continue;
        const auto drawn =
            groups_.land.draw(reserved->holdings[bundle], plan_.demand.empty() ? held.amounts : plan_.demand);
        if (drawn) taken.push_back({held.node, *drawn, bundle});
      }
    }
    std::ranges::sort(taken, {}, [](const seat& each) { return std::tie(each.bundle, each.lease.devices); });
    return taken;
  }

  placing::book& groups_;
  seating plan_;
  placing::group_id group_ = 0;
};

}  // namespace gangway::detail::control
