#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

/// A collective, modeled on DGL's. Partition p belongs to rank `p % size`, and each member passes the sizes of its own
/// partitions, in order. All members get the `partitions + 1` running totals in partition order, starting from 0. The
/// group's size need not divide `partitions`. For DGL's other form, the sizes concatenated in rank order, use
/// `allgather_uneven`.
std::vector<std::int64_t> allgather_sizes(process_group& group, std::span<const std::int64_t> own_sizes,
                                          std::size_t partitions);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/allgather_sizes.ipp>
#endif
