#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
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

  void reserve();

  /// As many as fit in `view` up to `most`, or none if that is under `least`. `held` counts the role's workers by node.
  std::vector<seat> take(const std::vector<placing::stock>& view, const std::vector<int>& held, std::size_t least,
                         std::size_t most);

  /// Whether `count` more workers would find room in `view`, or why not. It takes nothing.
  placing::solution try_out(const std::vector<placing::stock>& view, const std::vector<int>& held,
                            std::size_t count) const;

 private:
  static std::size_t free_slots(const std::vector<placing::stock>& view);

  placing::order order_of(std::size_t count) const;

  std::vector<seat> take_in_group(const std::vector<placing::stock>& view, std::size_t most);

  placing::book& groups_;
  seating plan_;
  placing::group_id group_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/role_allocator.ipp>
#endif
