#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <gangway/graph/detail/distributed/node_shards.hpp>
#include <gangway/graph/detail/partition/label_propagation.hpp>
#include <gangway/graph/detail/partition/saved_levels.hpp>

namespace gangway::detail {

/// Commits the result of each level, and reads it again in a group of any size. Without a state it keeps nothing.
/// The calls that take a split are collective.
class level_store {
 public:
  level_store(process_group& group, saved_levels* saved) : group_{group}, saved_{saved} {}

  std::size_t clusterings() const { return saved_ != nullptr ? saved_->progress->cluster_counts.size() : 0; }

  std::optional<std::size_t> refined_level() const {
    return saved_ != nullptr ? saved_->progress->refined_level : std::nullopt;
  }

  clustering clusters(std::size_t level, const node_split& split) const {
    const auto& deeper = saved_->coarse_clusters;
    const auto of_level = [&](int shard) -> auto& { return deeper.get(shard).at(level - 1); };
    return {
        level == 0 ? read(split, saved_->input_clusters) : read_node_shards<node_id>(group_, split, deeper, of_level),
        saved_->progress->cluster_counts[level]};
  }

  std::vector<part_id> parts(const node_split& split) const { return read(split, saved_->parts); }

  void commit_clusters(const node_split& split, const clustering& clusters) {
    if (saved_ == nullptr) return;
    if (clusterings() == 0) {
      write(split, clusters.coarse_ids, saved_->input_clusters);
    } else {
      auto& deeper = saved_->coarse_clusters;
      write_node_shards<node_id>(group_, split, clusters.coarse_ids, deeper,
                                 [&](int shard) -> auto& { return deeper.modify(shard).emplace_back(); });
    }
    saved_->progress->cluster_counts.push_back(clusters.count);
    commit();
  }

  void commit_parts(std::size_t level, const node_split& split, const std::vector<part_id>& parts) {
    if (saved_ == nullptr) return;
    write(split, parts, saved_->parts);
    saved_->progress->refined_level = level;
    commit();
  }

 private:
  using node_numbers = sharded_state<std::vector<std::uint32_t>>;

  std::vector<std::uint32_t> read(const node_split& split, const node_numbers& from) const {
    return read_node_shards<std::uint32_t>(group_, split, from, [&](int shard) -> auto& { return from.get(shard); });
  }

  void write(const node_split& split, const std::vector<std::uint32_t>& values, node_numbers& to) const {
    write_node_shards<std::uint32_t>(group_, split, values, to, [&](int shard) -> auto& { return to.modify(shard); });
  }

  void commit() {
    saved_->progress->cursor.take(group_);
    saved_->progress.commit();
  }

  process_group& group_;
  saved_levels* saved_;
};

}  // namespace gangway::detail
