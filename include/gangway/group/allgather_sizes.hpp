#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gangway/group/process_group.hpp>

namespace gangway {

/// A collective, after DGL's. Partition p belongs to rank `p % size`, and each member gives the sizes of its own, in
/// order. All get the `partitions + 1` running totals in partition order, from 0. The members need not divide the
/// partitions. (DGL's other form, the sizes joined in rank order, is `allgather_uneven`.)
inline std::vector<std::int64_t> allgather_sizes(process_group& group, std::span<const std::int64_t> own_sizes,
                                                 std::size_t partitions) {
  ragged<std::int64_t> sizes;
  group.allgather_uneven(own_sizes, sizes);
  const std::size_t members = sizes.size();
  for (std::size_t rank = 0; rank < members; ++rank) {
    const std::size_t owned = (partitions + members - 1 - rank) / members;
    if (sizes[rank].size() == owned) continue;
    throw error{errc::invalid_argument,
                fmt::format("allgather_sizes: rank {} gave {} sizes, but owns {} of the {} partitions", rank,
                            sizes[rank].size(), owned, partitions),
                static_cast<int>(rank)};
  }
  std::vector<std::int64_t> totals(partitions + 1);
  for (std::size_t part = 0; part < partitions; ++part) {
    totals[part + 1] = totals[part] + sizes[part % members][part / members];
  }
  return totals;
}

}  // namespace gangway
