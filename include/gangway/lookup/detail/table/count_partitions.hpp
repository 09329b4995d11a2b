#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

// Each function adds to `counts` how often each partition occurs, and says whether all were below `counts.size()`.

namespace gangway::detail {

template <class Partition>
bool count_plainly(std::span<const Partition> partitions, std::span<std::int64_t> counts) {
  for (const Partition each : partitions) {
    if (each >= counts.size()) return false;
    ++counts[each];
  }
  return true;
}

/// For a few partitions: looks for each of them in 16 nodes at a time.
inline bool count_by_comparing(std::span<const std::uint8_t> partitions, std::span<std::int64_t> counts) {
  using lanes [[gnu::vector_size(16)]] = std::uint8_t;
  constexpr std::size_t stretch = 240 * sizeof(lanes);  // A lane can count to 255.
  for (; partitions.size() >= stretch; partitions = partitions.subspan(stretch)) {
    std::size_t known = 0;
    for (std::size_t wanted = 0; wanted < counts.size(); ++wanted) {
      lanes matches{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < stretch; i += sizeof(lanes)) {
        lanes next;
        std::memcpy(&next, partitions.data() + i, sizeof next);
        matches -= __builtin_convertvector(next == static_cast<std::uint8_t>(wanted), lanes);
      }
      std::uint32_t found = 0;
      for (std::size_t lane = 0; lane < sizeof(lanes); ++lane) found += matches[lane];
      counts[wanted] += found;
      known += found;
    }
    if (known < stretch) return false;
  }
  return count_plainly(partitions, counts);
}

/// Neighbours are often in one partition. With a tally each, neither waits for the other's increment.
inline bool count_in_turns(std::span<const std::uint8_t> partitions, std::span<std::int64_t> counts) {
  std::array<std::array<std::uint32_t, 256>, 4> tallies{};
  const std::size_t whole = std::min<std::size_t>(partitions.size(), UINT32_MAX) / 4 * 4;
  for (std::size_t i = 0; i < whole; i += 4) {
#pragma GCC unroll 4
    for (std::size_t turn = 0; turn < 4; ++turn) ++tallies[turn][partitions[i + turn]];
  }
  std::size_t known = 0;
  for (std::size_t p = 0; p < std::min<std::size_t>(counts.size(), 256); ++p) {
    const std::uint32_t found = tallies[0][p] + tallies[1][p] + tallies[2][p] + tallies[3][p];
    counts[p] += found;
    known += found;
  }
  return known == whole && count_plainly(partitions.subspan(whole), counts);
}

template <class Partition>
bool count_partitions(std::span<const Partition> partitions, std::span<std::int64_t> counts) {
  if constexpr (sizeof(Partition) == 1) {
    if (counts.size() <= 16) return count_by_comparing(partitions, counts);
    if (partitions.size() >= 2048) return count_in_turns(partitions, counts);
  }
  return count_plainly(partitions, counts);
}

}  // namespace gangway::detail
