#pragma once

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/import/portable_random.hpp>
#include <gangway/graph/detail/io/write_number.hpp>
#include <gangway/graph/detail/partition/partition_folder.hpp>
#include <gangway/graph/random_partition.hpp>

namespace gangway::detail {

/// Assigns partitions round-robin and shuffles them in blocks, instead of drawing one for each node. Their sizes then
/// differ by at most one, overall and within each type. DGL's pipeline fails on a partition that lacks a type, which
/// independent draws could produce.
template <class FileOf>
void write_random_partitions(const dataset& graph, const partition_options& options, FileOf file_of) {
  const std::uint64_t max_block = std::max<std::uint64_t>(options.partitions, 1 << 16);
  const std::uint64_t nodes = graph.nodes();
  portable_random random{options.seed};
  std::vector<std::uint32_t> block;
  std::uint64_t assigned = 0;
  for (const auto& type : graph.node_types) {
    atomic_file& file = file_of(type);
    for (std::uint64_t left = type.count; left > 0; left -= block.size()) {
      block.resize(std::min(left, max_block));
      for (std::size_t at = 0; at < block.size(); ++at) {
        block[at] = static_cast<std::uint32_t>(assigned++ % options.partitions);
        std::swap(block[at], block[random.below(at + 1)]);
      }
      for (const auto partition : block) write_number(file, partition, '\n');
      report_progress(options.on_progress, {"Partitioning", assigned, nodes});
    }
    file.flush();
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void partition_randomly(const dataset& graph, const std::filesystem::path& folder,
                                       const partition_options& options) {
  detail::require_partition_count(options.partitions);
  if (folder == "-") {
    detail::atomic_file all{folder};
    return detail::write_random_partitions(graph, options, [&](const auto& /*type*/) -> auto& { return all; });
  }
  detail::partition_folder target{graph, folder};
  detail::write_random_partitions(graph, options, [&](const auto& type) -> auto& { return target.add(type); });
  target.commit("random", options.partitions);
}

}  // namespace gangway
