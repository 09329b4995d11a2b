// Histograms of partition numbers. Each function adds to `counts` how often each partition occurs, and returns whether
// all were below `counts.size()`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gangway::detail {

template <class Partition>
bool count_scalar(std::span<const Partition> partitions, std::span<std::int64_t> counts) {
  for (const Partition each : partitions) {
    if (each >= counts.size()) return false;
    ++counts[each];
  }
  return true;
}

/// For few partitions: compares 16 nodes at a time with each partition number.
inline bool count_by_comparing(std::span<const std::uint8_t> partitions, std::span<std::int64_t> counts) {
  using lanes [[gnu::vector_size(16)]] = std::uint8_t;
  constexpr std::size_t chunk = 240 * sizeof(lanes);  // A lane can count to 255.
  for (; partitions.size() >= chunk; partitions = partitions.subspan(chunk)) {
    std::size_t known = 0;
    for (std::size_t wanted = 0; wanted < counts.size(); ++wanted) {
      lanes matches{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < chunk; i += sizeof(lanes)) {
        lanes next;
        std::memcpy(&next, partitions.data() + i, sizeof next);
        matches -= __builtin_convertvector(next == static_cast<std::uint8_t>(wanted), lanes);
      }
      std::uint32_t found = 0;
      for (std::size_t lane = 0; lane < sizeof(lanes); ++lane) found += matches[lane];
      counts[wanted] += found;
      known += found;
    }
    if (known < chunk) return false;
  }
  return count_scalar(partitions, counts);
}

/// Adjacent nodes are often in the same partition. Four histograms keep their increments from depending on each other.
inline bool count_interleaved(std::span<const std::uint8_t> partitions, std::span<std::int64_t> counts) {
  std::array<std::array<std::uint32_t, 256>, 4> histograms{};
  const std::size_t whole = std::min<std::size_t>(partitions.size(), UINT32_MAX) / 4 * 4;
  for (std::size_t i = 0; i < whole; i += 4) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < 4; ++lane) ++histograms[lane][partitions[i + lane]];
  }
  std::size_t known = 0;
  for (std::size_t p = 0; p < std::min<std::size_t>(counts.size(), 256); ++p) {
    const std::uint32_t found = histograms[0][p] + histograms[1][p] + histograms[2][p] + histograms[3][p];
    counts[p] += found;
    known += found;
  }
  return known == whole && count_scalar(partitions.subspan(whole), counts);
}

template <class Partition>
bool count_partitions(std::span<const Partition> partitions, std::span<std::int64_t> counts) {
  if constexpr (sizeof(Partition) == 1) {
    if (counts.size() <= 16) return count_by_comparing(partitions, counts);
    if (partitions.size() >= 2048) return count_interleaved(partitions, counts);
  }
  return count_scalar(partitions, counts);
}

}  // namespace gangway::detail
