#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/prepared_output.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway::detail {

inline void require_partition_count(std::uint32_t partitions) {
  if (partitions >= 1 && partitions <= max_partitions) return;
  fail(errc::invalid_argument, "the number of partitions must be from 1 to {}, not {}", max_partitions, partitions);
}

/// DGL's pipeline accepts only `random` and `metis` as the algorithm.
inline std::string partition_meta_text(std::string_view algorithm, std::uint32_t partitions) {
  return fmt::format(R"({{"algo_name": "{}", "num_parts": {}, "version": "1.0.0"}})", algorithm, partitions) + '\n';
}

/// A partitioning that is being written. It replaces an earlier one in the folder at `commit`, but no other file.
class partition_folder {
 public:
  partition_folder(const dataset& graph, const std::filesystem::path& folder)
      : target_{folder, graph.files(), partition_meta_in("")} {
    for (const auto& type : graph.node_types) {
      const auto file = partition_file_in(folder, type);
      if (!path_exists(file) || path_exists(partition_meta_in(folder))) continue;
      fail(errc::invalid_argument, "{} has no partition_meta.json beside it; move it, or choose a new folder",
           file.string());
    }
    target_.require_free_space(2 * graph.nodes());
  }

  /// For a driver's successor.
  partition_folder(output_folder::take_over tag, const dataset& graph, const std::filesystem::path& folder)
      : target_{tag, folder, graph.files(), partition_meta_in("")} {}

  void allow_take_over(bool allowed) { target_.allow_take_over(allowed); }

  atomic_file& add(const dataset::node_type& type) { return target_.add(partition_file_in("", type)); }

  void commit(std::string_view algorithm, std::uint32_t partitions) {
    const auto meta = partition_meta_in("");
    target_.add(meta).write(partition_meta_text(algorithm, partitions));
    target_.commit(meta);
  }

  /// Instead of `add`, lets other processes call `write_partition_attempt`.
  void accept_attempts() { target_.open_work_folder(); }

  /// Puts the files of a finished attempt in place. A successor does whatever is left of that.
  void commit_attempt(const std::string& attempt) { target_.commit_prepared(work_folder_of(target_.path()) / attempt); }

 private:
  prepared_output target_;
};

}  // namespace gangway::detail
