#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/random.hpp>
#include <gangway/graph/detail/distributed/outbox.hpp>
#include <gangway/graph/detail/io/prepared_output.hpp>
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

/// A worker can publish 512 MiB, and the report needs some of that.
inline void require_printable_list(std::int64_t nodes, std::uint32_t partitions) {
  constexpr std::int64_t max_mebibytes = 500;
  const auto line_bytes = static_cast<std::int64_t>(fmt::formatted_size("{}\n", std::max(partitions, 1U) - 1));
  if (nodes <= (max_mebibytes << 20) / line_bytes) return;
  fail(errc::invalid_argument,
       "a list of {} nodes, at up to {} bytes each, may exceed the {} MiB that can be printed; "
       "give a folder instead of -",
       nodes, line_bytes, max_mebibytes);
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

/// Collective. Passes the members' results through rank 0, a block at a time. Only it calls `file_of(type)`.
template <class FileOf>
void write_partition_files(process_group& group, const dataset& graph, const partitioning& result, FileOf file_of) {
  constexpr std::int64_t block = 1 << 20;
  if (const auto nodes = reduced(group, std::ssize(result.partitions), sum); nodes != graph.nodes()) {
    fail(errc::invalid_argument, "the partitioning has {} nodes, but the graph has {}", nodes, graph.nodes());
  }
  std::int64_t first = 0;
  for (const auto& type : graph.node_types) {
    atomic_file* file = nullptr;
    run_on_rank_0(group, [&] { file = &file_of(type); });
    for (const std::int64_t end = first + type.count; first < end; first = std::min(first + block, end)) {
      const auto lines = gather_partition_lines(group, result, first, std::min(first + block, end));
      run_on_rank_0(group, [&] { file->write({lines.values.data(), lines.values.size()}); });
    }
  }
}

/// Collective. Rank 0 locks the folder, and commits.
inline void write_partition_folder(process_group& group, const dataset& graph, const partitioning& result,
                                   const std::filesystem::path& path) {
  std::optional<partition_folder> folder;
  run_on_rank_0(group, [&] { folder.emplace(graph, path); });
  write_partition_files(group, graph, result, [&](const auto& type) -> auto& { return folder->add(type); });
  run_on_rank_0(group, [&] { folder->commit("metis", result.report.partitions); });
}

/// Collective. Returns, on rank 0, the name for `partition_folder::commit_attempt`. It takes no lock, and changes
/// nothing outside a folder of its own, so a rank 0 that freezes neither blocks its successor nor does harm when it
/// thaws.
inline std::string write_partition_attempt(process_group& group, const dataset& graph, const partitioning& result,
                                           const std::filesystem::path& path) {
  const auto attempt = work_folder_of(path) / random_hex<8>();
  run_on_rank_0(group, [&] {
    // Without its parents, which the commit of a later attempt may have removed.
    if (::mkdir(attempt.c_str(), 0777) != 0) fail_to_write(path);
  });
  std::optional<atomic_file> file;
  const auto next_file = [&](const std::filesystem::path& name) -> atomic_file& {
    if (file) file->commit();
    return file.emplace(attempt, attempt / name, (path / name).string());
  };
  write_partition_files(group, graph, result,
                        [&](const auto& type) -> auto& { return next_file(partition_file_in("", type)); });
  run_on_rank_0(group, [&] {
    atomic_file& meta = next_file(partition_meta_in(""));
    meta.write(partition_meta_text("metis", result.report.partitions));
    meta.commit();
  });
  return attempt.filename();
}

}  // namespace gangway::detail
