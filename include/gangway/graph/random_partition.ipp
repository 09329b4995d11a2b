#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/import/portable_random.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/write_number.hpp>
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

inline void refuse_to_replace_other_files(const dataset& graph, const std::filesystem::path& folder) {
  if (path_exists(partition_meta_in(folder))) return;
  for (const auto& type : graph.node_types) {
    if (const auto file = partition_file_in(folder, type); path_exists(file)) {
      fail(errc::invalid_argument, "{} has no partition_meta.json beside it; move it, or choose a new folder",
           file.string());
    }
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void partition_randomly(const dataset& graph, const std::filesystem::path& folder,
                                       const partition_options& options) {
  if (options.partitions < 1 || options.partitions > max_partitions) {
    detail::fail(errc::invalid_argument, "the number of partitions must be from 1 to {}, not {}", max_partitions,
                 options.partitions);
  }
  if (folder == "-") {
    detail::atomic_file all{folder};
    return detail::write_random_partitions(graph, options, [&](const auto& /*type*/) -> auto& { return all; });
  }
  detail::output_folder target{folder, graph.files()};
  detail::refuse_to_replace_other_files(graph, folder);
  target.require_free_space(2 * graph.nodes());
  detail::write_random_partitions(
      graph, options, [&](const auto& type) -> auto& { return target.add(detail::partition_file_in("", type)); });
  const auto meta = detail::partition_meta_in("");
  target.add(meta).write(fmt::format(R"({{"algo_name": "random", "num_parts": {}, "version": "1.0.0"}})"
                                     "\n",
                                     options.partitions));
  target.commit(meta);
}

}  // namespace gangway
