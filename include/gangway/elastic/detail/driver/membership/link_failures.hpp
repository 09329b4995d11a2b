#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// The pairs of one roster's members that have lost each other, although both still reach the driver.
class cuts {
 public:
  /// Takes what a member says of why its group broke. `members` are by rank.
  void note(const std::vector<worker_id>& members, int reporter, const ready& request) {
    const int lost = request.failure->rank.value_or(-1);
    const int reporter_rank = request.reporter_rank.value_or(reporter);
    const bool are_members = std::min(lost, reporter_rank) >= 0 && std::max(lost, reporter_rank) < std::ssize(members);
    if (request.failure->code != errc::peer_lost || !are_members) return;
    pairs_.insert(std::minmax(members[lost], members[reporter_rank]));
  }

  bool empty() const { return pairs_.empty(); }
  bool parts(worker_id one, worker_id other) const { return pairs_.contains(std::minmax(one, other)); }

  /// Whose going mends the most cuts. Of two that only lost each other, that is the younger.
  worker_id most_cut_off() const {
    std::map<worker_id, int> counts;
    for (const auto& [older, younger] : pairs_) {
      ++counts[older];
      ++counts[younger];
    }
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return std::pair{entry.second, entry.first}; })
        ->first;
  }

 private:
  std::set<std::pair<worker_id, worker_id>> pairs_;
};

}  // namespace gangway::detail::control
