#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gangway/lookup/range_index.hpp>

namespace gangway::detail {

/// How many IDs to take through several passes at a time, so that all but the first find them in the nearest cache.
inline constexpr std::size_t cached_ids = 512;

/// Calls `visit(i, index.find(ids[i]))` for each ID in order, at the speed of a batch and with no allocation.
template <class Visit>
void for_each_range(const range_index<std::int64_t>& index, std::span<const std::int64_t> ids, Visit visit) {
  std::array<std::uint32_t, cached_ids> ranges;
  for (std::size_t first = 0; first < ids.size(); first += cached_ids) {
    const std::size_t count = std::min(cached_ids, ids.size() - first);
    index.find(ids.subspan(first, count), std::span{ranges}.first(count));
    for (std::size_t i = 0; i < count; ++i) visit(first + i, ranges[i]);
  }
}

}  // namespace gangway::detail
