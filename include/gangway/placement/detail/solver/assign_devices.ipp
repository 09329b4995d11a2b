#pragma once

#include <gangway/placement/detail/solver/assign_devices.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE bool search_budget::spend(std::int64_t tries) {
  left -= std::min(tries, std::max<std::int64_t>(left, 0) + 1);
  is_exhausted |= left < 0;
  return left >= 0;
}

/// Takes `count` free devices. Prefers an adjacent block that is aligned to `count`, which has the best interconnect.
inline std::vector<int> take_whole(std::vector<units>& free, int count, bool needs_block) {
  const int size = static_cast<int>(free.size());
  int first = 0;
  const auto is_free = [](units left) { return left == one; };
  while (first + count <= size && !std::ranges::all_of(std::span{free}.subspan(first, count), is_free)) first += count;
  if (needs_block && first + count > size) return {};
  std::vector<int> taken;
  for (int at = first + count <= size ? first : 0; at < size && std::ssize(taken) < count; ++at) {
    if (!is_free(free[at])) continue;
    free[at] = 0;
    taken.push_back(at);
  }
  return taken;
}

/// Bin packing by backtracking: finds a device for each of the `shares`, which are sorted largest first.
inline std::optional<std::vector<std::size_t>> pack_shares(std::vector<units> free, const std::vector<units>& shares,
                                                           search_budget& budget) {
  std::vector<std::size_t> chosen;
  for (std::size_t from = 0; chosen.size() < shares.size();) {
    const auto next = shares.begin() + std::ssize(chosen);
    const units share = *next;
    // Symmetry breaking: equal shares take devices in order, and only the first of equally full devices is tried.
    const std::size_t first = !chosen.empty() && next[-1] == share ? chosen.back() : 0;
    const auto is_worth_trying = [&](std::size_t at) {
      return free[at] >= share && (at == first || free[at] != free[at - 1]);
    };
    units room = 0;
    for (std::size_t at = first; at < free.size(); ++at) room += std::max<units>(free[at], 0) / share;
    const bool has_room = room >= std::upper_bound(next, shares.end(), share, std::greater{}) - next;
    std::size_t at = has_room ? std::max(from, first) : free.size();
    while (at < free.size() && !is_worth_trying(at)) ++at;
    if (at < free.size()) {
      free[at] -= share;
      chosen.push_back(at);
      from = 0;
      continue;
    }
    if (chosen.empty() || !budget.spend(std::ssize(free))) return std::nullopt;
    free[chosen.back()] += next[-1];
    from = chosen.back() + 1;
    chosen.pop_back();
  }
  return chosen;
}

/// Gives each demand one range of devices, of any length. The runs of free devices are the bins.
inline std::optional<std::vector<std::vector<int>>> assign_ranges(const std::vector<units>& free,
                                                                  const std::vector<units>& demands,
                                                                  const std::vector<std::size_t>& largest_first,
                                                                  search_budget& budget) {
  std::vector<std::pair<units, int>> runs;  // Length and first device.
  for (int at = 0; at < std::ssize(free); ++at) {
    if (free[at] != one) continue;
    if (at == 0 || free[at - 1] != one) runs.emplace_back(0, at);
    ++runs.back().first;
  }
  std::ranges::sort(runs);
  std::vector<units> spare, counts;
  for (const auto& run : runs) spare.push_back(run.first);
  for (const std::size_t at : largest_first) counts.push_back(demands[at] / one);
  const auto chosen = pack_shares(spare, counts, budget);
  if (!chosen) return std::nullopt;
  for (std::size_t at = 0; at < counts.size(); ++at) spare[(*chosen)[at]] -= counts[at];

  std::vector<std::vector<int>> assigned(demands.size());
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const std::size_t run = (*chosen)[at];
    int& next = runs[run].second;
    // A range is aligned to its length if the gap before it costs the run no room for another of that length.
    if (const units gap = (counts[at] - next % counts[at]) % counts[at]; gap <= spare[run] % counts[at]) {
      next += static_cast<int>(gap);
      spare[run] -= gap;
    }
    for (units left = counts[at]; left > 0; --left) assigned[largest_first[at]].push_back(next++);
  }
  return assigned;
}

GANGWAY_INLINE std::optional<std::vector<std::vector<int>>> assign_devices(const pool& from,
                                                                           const std::vector<units>& demands,
                                                                           search_budget& budget) {
  std::vector<std::size_t> largest_first(demands.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, {}, [&](std::size_t at) { return std::pair{-demands[at], at}; });

  if (from.name == "neuron_cores") return assign_ranges(from.devices, demands, largest_first, budget);
  std::vector<units> free = from.devices;
  std::vector<std::vector<int>> assigned(demands.size());
  std::vector<units> shares;
  for (const std::size_t at : largest_first) {
    if (demands[at] < one && !from.is_whole) {
      shares.push_back(demands[at]);
      continue;
    }
    if (demands[at] % one != 0 || demands[at] / one > std::ssize(free)) return std::nullopt;
    assigned[at] = take_whole(free, static_cast<int>(demands[at] / one), needs_adjacent_devices(from.name));
    if (std::ssize(assigned[at]) < demands[at] / one) return std::nullopt;
  }
  if (shares.empty()) return assigned;

  std::vector<int> fullest_first(free.size());
  std::iota(fullest_first.begin(), fullest_first.end(), 0);
  std::ranges::sort(fullest_first, {}, [&](int at) { return std::pair{free[at], at}; });
  std::ranges::sort(free);
  const auto chosen = pack_shares(std::move(free), shares, budget);
  if (!chosen) return std::nullopt;
  const auto sharers = std::span{largest_first}.last(shares.size());
  for (std::size_t at = 0; at < shares.size(); ++at) assigned[sharers[at]] = {fullest_first[(*chosen)[at]]};
  return assigned;
}

}  // namespace gangway::detail::placing
