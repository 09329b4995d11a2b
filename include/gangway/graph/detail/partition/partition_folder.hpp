#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway::detail {

inline void require_partition_count(std::uint32_t partitions) {
  if (partitions >= 1 && partitions <= max_partitions) return;
  fail(errc::invalid_argument, "the number of partitions must be from 1 to {}, not {}", max_partitions, partitions);
}

/// A partitioning that is being written. It replaces an earlier one in the folder at `commit`, but no other file.
class partition_folder {
 public:
  partition_folder(const dataset& graph, const std::filesystem::path& folder) : target_{folder, graph.files()} {
    for (const auto& type : graph.node_types) {
      const auto file = partition_file_in(folder, type);
      if (!path_exists(file) || path_exists(partition_meta_in(folder))) continue;
      fail(errc::invalid_argument, "{} has no partition_meta.json beside it; move it, or choose a new folder",
           file.string());
    }
    target_.require_free_space(2 * graph.nodes());
  }

  atomic_file& add(const dataset::node_type& type) { return target_.add(partition_file_in("", type)); }

  /// DGL's pipeline accepts only `random` and `metis` as the algorithm.
  void commit(std::string_view algorithm, std::uint32_t partitions) {
    const auto meta = partition_meta_in("");
    target_.add(meta).write(
        fmt::format(R"({{"algo_name": "{}", "num_parts": {}, "version": "1.0.0"}})", algorithm, partitions) + '\n');
    target_.commit(meta);
  }

 private:
  output_folder target_;
};

}  // namespace gangway::detail
