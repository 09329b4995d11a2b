#pragma once

#include <gangway/group/allgather_sizes.hpp>

namespace gangway {

GANGWAY_INLINE std::vector<std::int64_t> allgather_sizes(process_group& group, std::span<const std::int64_t> own_sizes,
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
