#pragma once

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Network partitions within one generation: the pairs of members that lost contact while both still reach the driver.
class link_failures {
 public:
  /// Records the lost peer, if any, that a member's `ready` message names. `members` is indexed by rank.
  void add(const std::vector<worker_id>& members, int reporter, const ready& request);

  /// Drops the failed links of `member`.
  void forget(worker_id member);

  bool empty() const { return pairs_.empty(); }
  bool contains(worker_id one, worker_id other) const { return pairs_.contains(std::minmax(one, other)); }

  /// The member with the most failed links. In a tie, the youngest.
  worker_id most_isolated() const;

 private:
  std::set<std::pair<worker_id, worker_id>> pairs_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/link_failures.ipp>
#endif
