#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/graph/detail/distributed/outbox.hpp>
#include <gangway/graph/detail/partition/partition_folder.hpp>
#include <gangway/graph/partition.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Collective. On rank 0, a line for each node from `first` up to `end`.
inline ragged<char> gather_partition_lines(process_group& group, const partitioning& result, std::int64_t first,
                                           std::int64_t end) {
  constexpr std::size_t max_line = 11;
  const auto local = [&](std::int64_t id) {
    return std::clamp<std::int64_t>(id - result.first_id, 0, std::ssize(result.partitions));
  };
  std::vector<char> text(max_line * (local(end) - local(first)));
  char* next = text.data();
  for (std::int64_t node = local(first), stop = local(end); node < stop; ++node) {
    next = std::to_chars(next, next + max_line - 1, result.partitions[node]).ptr;
    *next++ = '\n';
  }
  text.resize(next - text.data());
  ragged<char> all;
  group.gather_uneven(text, all, 0);
  return all;
}

/// Collective. On rank 0, a line for each node.
inline std::string list_partitions(process_group& group, const partitioning& result) {
  const auto lines = gather_partition_lines(group, result, 0, result.report.nodes);
  return {lines.values.begin(), lines.values.end()};
}

template <class Work>
void run_on_rank_0(process_group& group, Work work) {
  run_collectively(group, [&] {
    if (group.rank() == 0) work();
  });
}

/// Collective. Throws if rank 0 could not write the folder now. It leaves nothing behind.
inline void check_partition_folder(process_group& group, const dataset& graph, const std::filesystem::path& path) {
  run_on_rank_0(group, [&] { const partition_folder opened{graph, path}; });
}

/// Collective. Passes the members' results through rank 0 into a folder, a block at a time.
inline void write_partition_folder(process_group& group, const dataset& graph, const partitioning& result,
                                   const std::filesystem::path& path) {
  constexpr std::int64_t block = 1 << 20;
  if (const auto nodes = reduced(group, std::ssize(result.partitions), sum); nodes != graph.nodes()) {
    fail(errc::invalid_argument, "the partitioning has {} nodes, but the graph has {}", nodes, graph.nodes());
  }
  std::optional<partition_folder> folder;
  run_on_rank_0(group, [&] { folder.emplace(graph, path); });
  std::int64_t first = 0;
  for (const auto& type : graph.node_types) {
    atomic_file* file = nullptr;
    run_on_rank_0(group, [&] { file = &folder->add(type); });
    for (const std::int64_t end = first + type.count; first < end; first = std::min(first + block, end)) {
      const auto lines = gather_partition_lines(group, result, first, std::min(first + block, end));
      run_on_rank_0(group, [&] { file->write({lines.values.data(), lines.values.size()}); });
    }
  }
  run_on_rank_0(group, [&] { folder->commit("metis", result.report.partitions); });
}

}  // namespace gangway::detail
