#pragma once

#include <algorithm>
#include <utility>

#include <gangway/elastic/detail/driver/membership/rank_selection.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::vector<worker_record*> select_ranks(std::vector<worker_record*> candidates, int size) {
  const auto by_seniority = [](const worker_record* worker) { return std::pair{worker->generation == 0, worker->id}; };
  if (std::ssize(candidates) > size) {
    std::ranges::sort(candidates, {},
                      [&](const worker_record* each) { return std::pair{~each->commits, by_seniority(each)}; });
    candidates.resize(size);
  }
  std::ranges::sort(candidates, {}, by_seniority);
  std::vector<worker_record*> by_rank(size);
  std::vector<worker_record*> moved;
  for (worker_record* worker : candidates) {
    if (worker->rank < size && by_rank[worker->rank] == nullptr) {
      by_rank[worker->rank] = worker;
    } else {
      moved.push_back(worker);
    }
  }
  auto next = moved.begin();
  for (worker_record*& entry : by_rank) {
    if (entry == nullptr) entry = *next++;
  }
  return by_rank;
}

}  // namespace gangway::detail::control
