#pragma once

#include <cstdint>

#include <gangway/elastic/detail/state/checkpoint_rank.hpp>

namespace gangway::detail {

/// Identifies a commit and its contents. The number alone does not, because a job may abandon a commit.
struct commit_id {
  std::uint64_t epoch = 0;  ///< In which it was made. Epochs start at 1, so 0 stands for no commit.
  std::uint64_t number = 0;
  std::uint64_t hash = 0;

  explicit operator bool() const { return epoch != 0; }
  bool operator==(const commit_id&) const = default;
};

/// What one member holds of a state. `commit_machine` and `sync_machine` change it; their caller keeps the bytes.
struct replica {
  std::uint64_t run = 0;    ///< The same for a whole job, and higher for a later one.
  std::uint64_t epoch = 0;  ///< Rises with each sync, at least to the group's generation.
  commit_id agreed;         ///< Every member of its group has reached this commit.
  commit_id staged;         ///< A copy that does not count until it is adopted.

  /// The epoch is the one that holds the commit, and ranks above the number: a member that missed a regrouping may have
  /// a later commit, which the job has abandoned.
  checkpoint_rank rank() const { return {run, epoch, agreed.number}; }

  /// Members write a checkpoint with shards side by side, so its rank must not depend on how far each got in a sync.
  checkpoint_rank rank_with_shards() const { return {run, agreed.epoch, agreed.number}; }

  void adopt_staged() {
    agreed = staged;
    staged = {};
  }
};

}  // namespace gangway::detail
