#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gangway/elastic/sharded_state.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>

namespace gangway::detail {

struct partition_progress {
  job_cursor cursor;                          ///< Its one work item is taken at the first commit.
  std::string options;                        ///< Those that decide the result.
  std::vector<std::uint32_t> cluster_counts;  ///< For each level that has been clustered, from the input's on.
  std::optional<std::uint64_t> refined_level;
};

/// The partitioner's commits, and so its checkpoints. They hold a number for each node of a level, and no edges.
struct saved_levels {
  static constexpr int shard_count = 64;

  explicit saved_levels(const checkpoint_options& checkpoints) : progress{{}, checkpoints}, folder{checkpoints.folder} {
    progress.attach(input_clusters);
    progress.attach(coarse_clusters);
    progress.attach(parts);
  }

  /// The input's clusters are most of the data. They are apart, since a shard that changes is sent whole.
  sharded_state<std::vector<std::uint32_t>> input_clusters{{.shards = shard_count}};
  sharded_state<std::vector<std::vector<std::uint32_t>>> coarse_clusters{{.shards = shard_count}};
  sharded_state<std::vector<std::uint32_t>> parts{{.shards = shard_count}};  ///< Of the refined level.
  state<partition_progress> progress;
  std::string folder;  ///< For messages.
};

}  // namespace gangway::detail
