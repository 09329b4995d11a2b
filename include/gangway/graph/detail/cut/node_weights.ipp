#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include <gangway/graph/detail/cut/node_weights.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

using weights_per_part = std::vector<std::vector<std::int64_t>>;

/// Adds one share of a type's nodes. A type without weights counts 1 for each node, in the first column.
inline void add_node_weights(const dataset::node_type& type, std::int64_t first_id, even_split share,
                             const lookup_service& service, weights_per_part& sums) {
  std::optional<weight_file> file;
  if (!type.weights.empty()) file.emplace(type.weights).require_size(type.count);
  const std::size_t columns = file ? file->columns() : 1;
  sums.resize(std::max(sums.size(), columns), std::vector<std::int64_t>(service.partitions()));
  const std::uint64_t block = 1 + (1 << 16) / std::max<std::size_t>(columns, 1);
  for (auto first = share.begin_in(type.count), end = share.end_in(type.count); first < end; first += block) {
    std::vector<std::int64_t> ids(std::min(block, end - first));
    std::iota(ids.begin(), ids.end(), first_id + static_cast<std::int64_t>(first));
    const std::vector<std::uint32_t> partitions = service.partitions_of(ids);
    std::vector<std::int64_t> weights(ids.size() * columns, 1);
    if (file) file->read(first * columns, weights);
    for (std::size_t at = 0; at < weights.size(); ++at) sums[at % columns][partitions[at / columns]] += weights[at];
  }
}

GANGWAY_INLINE weights_per_part sum_node_weights(process_group& group, const dataset& graph,
                                                 const lookup_service& service) {
  weights_per_part sums;
  if (std::ranges::all_of(graph.node_types, [](const auto& type) { return type.weights.empty(); })) return sums;
  run_collectively(group, [&] {
    const even_split share{static_cast<std::uint64_t>(group.rank()), static_cast<std::uint64_t>(group.size())};
    std::int64_t first_id = 0;
    for (const auto& type : graph.node_types) {
      add_node_weights(type, std::exchange(first_id, first_id + type.count), share, service, sums);
    }
  });
  for (std::vector<std::int64_t>& column : sums) group.allreduce(column, sum);
  return sums;
}

}  // namespace gangway::detail
