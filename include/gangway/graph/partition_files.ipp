#pragma once

#include <gangway/graph/partition_files.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::filesystem::path partition_meta_in(const std::filesystem::path& folder) {
  return folder / "partition_meta.json";
}

GANGWAY_INLINE std::filesystem::path partition_file_in(const std::filesystem::path& folder,
                                                       const dataset::node_type& type) {
  return folder / (type.name + ".txt");
}

inline assignment read_partition_folder(const dataset& graph, const std::filesystem::path& folder) {
  const auto meta = json_value::load(partition_meta_in(folder));
  const auto partitions = static_cast<std::uint32_t>(meta["num_parts"].integer(1, max_partitions));
  if (const auto version = meta.find("version"); version && version->text() != "1.0.0") {
    version->reject(fmt::format("is {}, but only 1.0.0 is known", version->dump()));
  }
  check_types_times_partitions(graph, partitions);

  assignment found{.partitions = partitions};
  std::vector<partition_list> lists;
  for (const auto& type : graph.node_types) {
    lists.push_back({.path = partition_file_in(folder, type), .partitions = partitions, .ignore_after_space = true});
    found.types.push_back(lists.back().describe(type));
  }
  found.load = [lists](const assignment::share& mine, assignment_sink& sink) {
    lists[mine.type].read(piece_of(mine), [&](auto rows) { sink.append(rows); });
  };
  return found;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE assignment read_assignment(const dataset& graph, const std::filesystem::path& path) {
  std::error_code left_to_the_reader;
  if (is_directory(path, left_to_the_reader)) return detail::read_partition_folder(graph, path);
  if (path == detail::partition_meta_in(path.parent_path()))
    return detail::read_partition_folder(graph, path.parent_path());
  return detail::read_one_list(graph, {path});
}

}  // namespace gangway
