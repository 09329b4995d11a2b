#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

// The two kinds of table on which range_index is tested and timed.

namespace support {

/// The widest that a range can be if `ranges` of them are to fit in `Id`.
template <class Id>
std::uint64_t widest_range(std::size_t ranges) {
  return std::min<std::uint64_t>(1'000'000'000, static_cast<std::uint64_t>(std::numeric_limits<Id>::max()) / ranges);
}

/// Widths within a factor of 5.
template <class Id>
std::vector<Id> even_ends(std::size_t ranges, std::mt19937_64& random) {
  const std::uint64_t widest = widest_range<Id>(ranges);
  std::uniform_int_distribution<std::uint64_t> width{(widest + 4) / 5, widest};
  std::vector<Id> ends(ranges);
  std::uint64_t total = 0;
  for (Id& end : ends) end = static_cast<Id>(total += width(random));
  return ends;
}

/// Widths log-uniform from 1 to 10^9, or to what fits.
template <class Id>
std::vector<Id> skewed_ends(std::size_t ranges, std::mt19937_64& random) {
  std::uniform_real_distribution<double> exponent{0, std::log(static_cast<double>(widest_range<Id>(ranges)))};
  std::vector<Id> ends(ranges);
  std::uint64_t total = 0;
  for (Id& end : ends) end = static_cast<Id>(total += static_cast<std::uint64_t>(std::exp(exponent(random))));
  return ends;
}

template <class Id>
std::vector<Id> uniform_ids(Id limit, std::size_t count, std::mt19937_64& random) {
  std::uniform_int_distribution<Id> any_id{0, limit - 1};
  std::vector<Id> ids(count);
  for (Id& id : ids) id = any_id(random);
  return ids;
}

/// Picks a range uniformly, and then an ID in it. No range may be empty.
template <class Id>
std::vector<Id> ids_by_range(const std::vector<Id>& ends, std::size_t count, std::mt19937_64& random) {
  std::vector<Id> ids(count);
  for (Id& id : ids) {
    const std::size_t range = random() % ends.size();
    id = std::uniform_int_distribution<Id>{range == 0 ? 0 : ends[range - 1], ends[range] - 1}(random);
  }
  return ids;
}

template <class Id>
std::uint32_t range_by_upper_bound(const std::vector<Id>& ends, Id id) {
  return static_cast<std::uint32_t>(std::upper_bound(ends.begin(), ends.end(), id) - ends.begin());
}

}  // namespace support
