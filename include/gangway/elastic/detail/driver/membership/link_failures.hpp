#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The pairs of one roster's members that have lost each other, although both still reach the driver.
class cuts {
 public:
  /// Takes what a member says of why its group broke. `members` are by rank.
  void note(const std::vector<worker_id>& members, int reporter, const ready& request);

  bool empty() const { return pairs_.empty(); }
  bool parts(worker_id one, worker_id other) const { return pairs_.contains(std::minmax(one, other)); }

  /// Whose going mends the most cuts. Of two that only lost each other, that is the younger.
  worker_id most_cut_off() const;

 private:
  std::set<std::pair<worker_id, worker_id>> pairs_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/link_failures.ipp>
#endif
