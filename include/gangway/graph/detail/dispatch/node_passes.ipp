#pragma once

#include <numeric>
#include <vector>

#include <gangway/graph/detail/dispatch/node_passes.hpp>
#include <gangway/graph/detail/job/assignment_blocks.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::int64_t count_nodes(const dispatch_plan& plan, std::size_t item, std::span<std::int64_t> counts) {
  return load_in_blocks(plan.parts, plan.node_items[item], 1 << 14, [&](std::span<const std::uint32_t> partitions) {
    for (const std::uint32_t partition : partitions) ++counts[partition];
  });
}

GANGWAY_INLINE void scatter_nodes(const dispatch_plan& plan, std::size_t item, row_scatter& scatter) {
  constexpr std::size_t bytes_per_node = 32;  // Its partition, place in the order, table entry and row, and some slack.
  const assignment::share& share = plan.node_items[item];
  const file_array table = plan.node_table();
  std::int64_t first_row = scatter.begin_item(share.type, plan.node_starts(item));
  std::vector<std::uint64_t> values;
  integer_writer integers;
  load_in_blocks(plan.parts, share, plan.batch_rows(bytes_per_node, 4), [&](std::span<const std::uint32_t> partitions) {
    values.assign(partitions.begin(), partitions.end());
    for (const auto& [partition, position, entries] : scatter.group(values, 0)) {
      std::uint64_t next = (std::uint64_t{partition} << plan.index_bits) + position;
      for (const std::uint32_t entry : entries) values[entry] = next++;
    }
    integers.write(table, plan.first_global_ids[share.type] + first_row, values.size(),
                   [&](std::size_t at) { return values[at]; });
    std::iota(values.begin(), values.end(), first_row);
    scatter.write_rows(values);
    first_row += std::ssize(values);
  });
}

}  // namespace gangway::detail
