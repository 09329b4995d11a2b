#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

/// A collective, after DGL's. Partition p belongs to rank `p % size`, and each member gives the sizes of its own, in
/// order. All get the `partitions + 1` running totals in partition order, from 0. The members need not divide the
/// partitions. (DGL's other form, the sizes joined in rank order, is `allgather_uneven`.)
std::vector<std::int64_t> allgather_sizes(process_group& group, std::span<const std::int64_t> own_sizes,
                                          std::size_t partitions);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/allgather_sizes.ipp>
#endif
