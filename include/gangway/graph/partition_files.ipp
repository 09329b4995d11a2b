#pragma once

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/partition_files.hpp>

namespace gangway::detail {

inline assignment read_partition_folder(const dataset& graph, const std::filesystem::path& folder) {
  finish_interrupted_commit(folder);
  const auto meta = json_value::load(partition_meta_in(folder));
  const auto partitions = static_cast<std::uint32_t>(meta["num_parts"].integer(1, max_partitions));
  if (const auto version = meta.find("version"); version && version->text() != "1.0.0") {
    version->reject(fmt::format("is {}, but only 1.0.0 is supported", version->dump()));
  }
  check_types_times_partitions(graph, partitions);

  assignment found{.partitions = partitions};
  std::vector<partition_list> lists;
  for (const auto& type : graph.node_types) {
    lists.push_back({.path = partition_file_in(folder, type), .partitions = partitions, .ignore_after_space = true});
    found.types.push_back(lists.back().describe(type));
  }
  found.load = [lists](const assignment::share& mine, assignment_sink& sink) {
    lists[mine.type].read(split_of(mine), [&](auto rows) { sink.append(rows); });
  };
  return found;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE assignment read_assignment(const dataset& graph, const std::filesystem::path& path,
                                          std::optional<std::uint32_t> parts_from) {
  std::error_code ignored;
  if (is_directory(path, ignored)) return detail::read_partition_folder(graph, path);
  const auto folder = path.parent_path();
  if (path == detail::partition_meta_in(folder)) return detail::read_partition_folder(graph, folder);
  return detail::read_partition_list(graph, {.path = path, .first = parts_from});
}

}  // namespace gangway
