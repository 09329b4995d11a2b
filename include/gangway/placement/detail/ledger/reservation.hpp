#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/placement/detail/ledger/cluster_resources.hpp>
#include <gangway/placement/detail/tpu/slice_finder.hpp>

namespace gangway::detail::placing {

/// One placement group, plain or of slices, and what it holds.
struct reservation {
  order request;
  std::optional<slice_layout> slices;
  std::string name;
  bool release_on_loss = false;

  std::vector<holding_id> holdings;  ///< By bundle; 0 where it has none.
  placement_status status;
  bool is_tried = false;
  solution when_idle;  ///< Its berths are not kept.
  std::uint64_t idle_layout = 0;

  explicit reservation(const placement_request& given)
      : request{given}, name{given.name}, release_on_loss{given.release_on_loss}, holdings(request.size()) {
    status.bundles.resize(request.size());
  }
  explicit reservation(const slice_request& given) : reservation{as_bundles(given)} { slices.emplace(given); }

  bool holds_any() const {
    return std::ranges::any_of(holdings, [](holding_id id) { return id != 0; });
  }

  /// Finds room in `view` for the bundles that it lacks.
  solution complete(const std::vector<stock>& view, const estate& land) const {
    std::vector<std::size_t> missing;
    std::vector<int> held(view.size());
    for (std::size_t bundle = 0; bundle < holdings.size(); ++bundle) {
      if (holdings[bundle] == 0) missing.push_back(bundle);
      if (holdings[bundle] != 0) ++held[land.position_of(status.bundles[bundle].node)];
    }
    return slices ? slice_finder{view, *slices, request}.solve(missing) : solve(view, request, missing, held);
  }

  /// The same for all of them, as if it held none.
  solution start_afresh(const std::vector<stock>& view) const {
    const auto all = request.all_bundles();
    return slices ? slice_finder{view, *slices, request}.solve(all) : solve(view, request, all);
  }

  void accept(std::vector<berth> berths, estate& land) {
    for (berth& each : berths) {
      status.bundles[each.bundle] = {land.free()[each.node].about->name, each.devices};
      holdings[each.bundle] = land.hold(each.node, request.amounts_of(each.bundle), std::move(each.devices));
    }
    status.state = placement_state::created;
    status.outcome = placement_outcome::placed;
    status.reason.clear();
  }

  /// False if it had nothing there. A slice is of no use without any one of its hosts.
  bool lose(const std::string& node, estate& land) {
    const std::size_t together = release_on_loss ? holdings.size() : slices ? slices->bundles_per_slice() : 1;
    bool has_lost = false;
    for (std::size_t bundle = 0; bundle < holdings.size(); ++bundle) {
      if (status.bundles[bundle].node != node) continue;
      let_go(bundle - bundle % together, together, land);
      has_lost = true;
    }
    if (has_lost) status.state = placement_state::rescheduling;
    return has_lost;
  }

  void let_go_of_all(estate& land) { let_go(0, holdings.size(), land); }

  /// Shows in `view` how things would be without (1) or again with (-1) what it holds.
  void imagine_gone(std::vector<stock>& view, const estate& land, int sign) const {
    for (const holding_id id : holdings) {
      const holding* held = land.find(id);
      if (held == nullptr) continue;
      stock& host = view[land.position_of(held->node)];
      sign > 0 ? host.give_back(held->amounts, held->devices) : host.take(held->amounts, held->devices);
    }
  }

  /// Takes out of `view` each resource that it asks for, on every node where one of its bundles could go.
  void claim(std::vector<stock>& view, const estate& land) const {
    puzzle idle{land.idle(), request, request.all_bundles(), {}};
    for (std::size_t node = 0; node < view.size(); ++node) {
      for (const puzzle::piece& each : idle.pieces) {
        if (!idle.fits(each, node)) continue;
        for (pool& from : view[node].pools) {
          if (!each.wish->amounts.contains(from.name)) continue;
          from.free = 0;
          std::ranges::fill(from.devices, 0);
        }
      }
    }
  }

 private:
  static placement_request as_bundles(const slice_request& given) {
    const slice_layout layout{given};
    return {.bundles = std::vector<resource_map>(layout.bundles(), layout.bundle()),
            .name = given.name,
            .release_on_loss = given.release_on_loss};
  }

  void let_go(std::size_t first, std::size_t count, estate& land) {
    for (std::size_t bundle = first; bundle < first + count; ++bundle) {
      land.let_go(std::exchange(holdings[bundle], 0));
      status.bundles[bundle] = {};
    }
  }
};

}  // namespace gangway::detail::placing
