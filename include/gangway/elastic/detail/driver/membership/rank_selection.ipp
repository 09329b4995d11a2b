#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include <gangway/elastic/detail/driver/membership/rank_selection.hpp>

namespace gangway::detail::control {

/// Fills one host's run of ranks. Its workers keep their places in it where they can, counted from the rank `first`.
inline void place_on_host(std::span<worker_record* const> workers, int first, std::span<worker_record*> places) {
  std::vector<worker_record*> moved;
  for (worker_record* worker : workers) {
    const int place = worker->rank - first;
    if (place >= 0 && place < std::ssize(places) && places[place] == nullptr) {
      places[place] = worker;
    } else {
      moved.push_back(worker);
    }
  }
  auto next = moved.begin();
  for (worker_record*& place : places) {
    if (place == nullptr) place = *next++;
  }
}

/// The workers of each host, survivors first and by rank, in the order of the hosts' ranks so far. Another launcher's
/// workers count as one host, since that launcher has chosen their order.
inline std::map<std::pair<int, worker_id>, std::vector<worker_record*>> group_by_host(
    std::vector<worker_record*> workers) {
  std::ranges::sort(workers, {},
                    [](const worker_record* each) { return std::tuple{each->generation == 0, each->rank, each->id}; });
  std::map<std::string_view, const worker_record*> firsts;
  std::map<std::pair<int, worker_id>, std::vector<worker_record*>> hosts;
  for (worker_record* worker : workers) {
    const worker_record* first =
        firsts.try_emplace(worker->slot ? std::string_view{worker->host} : "", worker).first->second;
    hosts[{first->rank, first->id}].push_back(worker);
  }
  return hosts;
}

GANGWAY_INLINE std::vector<worker_record*> select_ranks(std::vector<worker_record*> candidates, int size) {
  const auto by_seniority = [](const worker_record* worker) { return std::pair{worker->generation == 0, worker->id}; };
  if (std::ssize(candidates) > size) {
    std::ranges::sort(candidates, {},
                      [&](const worker_record* each) { return std::pair{~each->commits, by_seniority(each)}; });
    candidates.resize(size);
  }
  std::vector<worker_record*> by_rank(size);
  std::size_t next = 0;
  for (const auto& [order, host] : group_by_host(std::move(candidates))) {
    const auto is_in_place = [&, count = host.size()](const worker_record* each) { return each->rank - next < count; };
    const int first = next == 0 || std::ranges::all_of(host, is_in_place) ? static_cast<int>(next) : order.first;
    place_on_host(host, first, std::span{by_rank}.subspan(next, host.size()));
    next += host.size();
  }
  return by_rank;
}

}  // namespace gangway::detail::control
