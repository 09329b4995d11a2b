#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/detail/table/router.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

// Lets the members on one host read each other's table slices through shared memory.

namespace gangway::detail {

/// A collective. Returns the subgroup of the members on this host, if each of them is `willing` and can open the
/// others' memory. Otherwise returns a subgroup of this member alone.
process_group find_sharers(process_group& group, bool willing);

/// A collective over `group`. Maps the slices of `sharers`, and returns them indexed by rank in `holders`.
slice_list share_slices(process_group& group, const process_group& holders, process_group& sharers,
                        const std::shared_ptr<table_slice>& own);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/slice_sharing.ipp>
#endif
