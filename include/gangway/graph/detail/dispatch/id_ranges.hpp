#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace gangway::detail {

/// Consecutive IDs for the nodes, or the edges, of each type in each partition.
class id_ranges {
 public:
  enum class order : std::uint8_t {
    by_partition,  ///< And then by type. These are DGL's shuffled IDs.
    by_type,       ///< And then by partition.
  };

  struct place {
    std::size_t type;
    std::uint32_t partition;
  };

  id_ranges() = default;

  /// `counts` has a row of `partitions` for each type.
  id_ranges(std::span<const std::int64_t> counts, std::uint32_t partitions, order ordered = order::by_partition)
      : types_{counts.size() / partitions}, partitions_{partitions}, order_{ordered} {
    starts_.reserve(counts.size() + 1);
    for (std::size_t range = 0; range < counts.size(); ++range) {
      const auto [type, partition] = place_of_range(range);
      starts_.push_back(starts_.back() + counts[type * partitions + partition]);
    }
  }

  std::size_t types() const { return types_; }
  std::int64_t total() const { return starts_.back(); }

  std::int64_t first(std::size_t type, std::uint32_t partition) const { return starts_[range_of(type, partition)]; }
  std::int64_t end(std::size_t type, std::uint32_t partition) const { return starts_[range_of(type, partition) + 1]; }
  std::int64_t count(std::size_t type, std::uint32_t partition) const {
    return end(type, partition) - first(type, partition);
  }

  /// The next three are for `by_partition`.
  std::int64_t first(std::uint32_t partition) const { return starts_[partition * types_]; }
  std::int64_t count(std::uint32_t partition) const { return first(partition + 1) - first(partition); }
  std::int64_t offset_in_partition(std::size_t type, std::uint32_t partition) const {
    return first(type, partition) - first(partition);
  }

  place place_of(std::int64_t id) const {
    return place_of_range(std::ranges::upper_bound(starts_, id) - starts_.begin() - 1);
  }

 private:
  std::size_t range_of(std::size_t type, std::uint32_t partition) const {
    return order_ == order::by_type ? type * partitions_ + partition : partition * types_ + type;
  }

  place place_of_range(std::size_t range) const {
    if (order_ == order::by_type) return {range / partitions_, static_cast<std::uint32_t>(range % partitions_)};
    return {range % types_, static_cast<std::uint32_t>(range / types_)};
  }

  std::size_t types_ = 0;
  std::size_t partitions_ = 1;
  order order_ = order::by_partition;
  std::vector<std::int64_t> starts_{0};
};

}  // namespace gangway::detail
