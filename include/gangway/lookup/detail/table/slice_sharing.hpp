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

// How the members on a host come to read each other's slices.

namespace gangway::detail {

/// Collective. The members on this host if each is `willing` and can open the others' memory, or else this one alone.
process_group find_sharers(process_group& group, bool willing);

/// Collective over `group`. Gives the slices of `sharers`, by their ranks among `holders`.
slice_list share_slices(process_group& group, const process_group& holders, process_group& sharers,
                        const std::shared_ptr<table_slice>& own);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/slice_sharing.ipp>
#endif
