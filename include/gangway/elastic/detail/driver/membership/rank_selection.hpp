#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// Picks `size` of the candidates and gives them by rank. The newest commits are picked first, then members of the
/// last roster, then the oldest. Whoever can keeps its rank, and the others fill the gaps.
inline std::vector<worker_record*> choose_roster(std::vector<worker_record*> candidates, int size) {
  const auto by_standing = [](const worker_record* worker) { return std::pair{worker->generation == 0, worker->id}; };
  if (std::ssize(candidates) > size) {
    std::ranges::sort(candidates, {},
                      [&](const worker_record* each) { return std::pair{~each->commits, by_standing(each)}; });
    candidates.resize(size);
  }
  std::ranges::sort(candidates, {}, by_standing);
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
  for (worker_record*& place : by_rank) {
    if (place == nullptr) place = *next++;
  }
  return by_rank;
}

}  // namespace gangway::detail::control
