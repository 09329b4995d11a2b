// Builds a lookup service's table collectively. Each member keeps what its own loader produced, so no entries are sent.
// The *holders* are the members among which one copy of the table is divided: the whole group, or those on one host.
// The *sharers* are the members that map each other's slices.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/table/router.hpp>
#include <gangway/lookup/id_map.hpp>

namespace gangway::detail {

struct loaded_table {
  id_map ids;
  std::shared_ptr<const table_slice> own;
  router routes;
  std::vector<std::int64_t> nodes_per_partition;
};

/// Collective over `group`. `holders` is either `group` or `sharers`.
loaded_table load_table(process_group& group, process_group& holders, process_group& sharers, const assignment& parts,
                        simd kernel);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/table_loader.ipp>
#endif
