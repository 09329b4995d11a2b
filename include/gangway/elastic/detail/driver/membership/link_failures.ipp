#pragma once

#include <map>

#include <gangway/elastic/detail/driver/membership/link_failures.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void link_failures::add(const std::vector<worker_id>& members, int reporter, const ready& request) {
  const int lost = request.failure->rank.value_or(-1);
  const int reporter_rank = request.reporter_rank.value_or(reporter);
  const bool are_members = std::min(lost, reporter_rank) >= 0 && std::max(lost, reporter_rank) < std::ssize(members);
  if (request.failure->code != errc::peer_lost || !are_members) return;
  pairs_.insert(std::minmax(members[lost], members[reporter_rank]));
}

GANGWAY_INLINE void link_failures::forget(worker_id member) {
  std::erase_if(pairs_, [&](const auto& pair) { return pair.first == member || pair.second == member; });
}

GANGWAY_INLINE worker_id link_failures::most_isolated() const {
  std::map<worker_id, int> counts;
  for (const auto& [older, younger] : pairs_) {
    ++counts[older];
    ++counts[younger];
  }
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return std::pair{entry.second, entry.first}; })
      ->first;
}

}  // namespace gangway::detail::control
