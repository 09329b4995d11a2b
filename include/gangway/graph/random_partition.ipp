#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/random_partition.hpp>

namespace gangway::detail {

inline void refuse_to_replace_other_files(const dataset& graph, const std::filesystem::path& folder) {
  if (is_taken(partition_meta_in(folder))) return;
  for (const auto& type : graph.node_types) {
    if (const auto file = partition_file_in(folder, type); is_taken(file)) {
      fail(errc::invalid_argument, "{} has no partition_meta.json beside it; move it, or choose a new folder",
           file.string());
    }
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void partition_randomly(const dataset& graph, const std::filesystem::path& folder,
                                       const partition_options& options) {
  if (options.partitions < 1 || options.partitions > detail::max_partitions) {
    detail::fail(errc::invalid_argument, "there can be 1 to {} partitions, not {}", detail::max_partitions,
                 options.partitions);
  }
  if (folder == "-") {
    detail::atomic_file all{folder};
    return detail::deal_partitions(graph, options, [&](const auto& /*type*/) -> auto& { return all; });
  }
  detail::refuse_to_replace_other_files(graph, folder);
  const detail::output_folder target{folder};
  target.expect_room(2 * graph.nodes());
  std::deque<detail::atomic_file> files;
  detail::deal_partitions(graph, options, [&](const auto& type) -> auto& {
    return files.emplace_back(detail::partition_file_in(folder, type));
  });
  detail::atomic_file meta{detail::partition_meta_in(folder)};
  meta.write(fmt::format(R"({{"algo_name": "random", "num_parts": {}, "version": "1.0.0"}})"
                         "\n",
                         options.partitions));
  meta.flush();

  detail::withdraw(detail::partition_meta_in(folder));
  for (auto& file : files) file.commit();
  meta.commit();
}

}  // namespace gangway
