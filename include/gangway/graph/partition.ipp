#pragma once

#include <gangway/graph/detail/partition/partition_output.hpp>
#include <gangway/graph/detail/partition/partition_run.hpp>
#include <gangway/graph/partition.hpp>

namespace gangway {

GANGWAY_INLINE partition_state::partition_state(const checkpoint_options& checkpoints)
    : levels_{std::make_unique<detail::saved_levels>(checkpoints)} {}

GANGWAY_INLINE partition_state::~partition_state() = default;

GANGWAY_INLINE partition_state::operator state_base&() { return levels_->progress; }

GANGWAY_INLINE partitioning partition_graph(process_group& group, const dataset& graph,
                                            const multilevel_options& options) {
  return detail::run_partitioner(group, nullptr, graph, options);
}

GANGWAY_INLINE partitioning partition_graph(process_group& group, partition_state& so_far, const dataset& graph,
                                            const multilevel_options& options) {
  return detail::run_partitioner(group, &detail::private_access::inner(so_far), graph, options);
}

GANGWAY_INLINE void write_partitioning(process_group& group, const dataset& graph, const partitioning& result,
                                       const std::filesystem::path& folder) {
  detail::write_partition_folder(group, graph, result, folder);
}

}  // namespace gangway
