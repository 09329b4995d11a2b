#pragma once

#include <utility>

#include <gangway/elastic/detail/state/commit_saver.hpp>

namespace gangway::detail {

GANGWAY_INLINE void commit_saver::hold(std::shared_ptr<const saved_state> commit, checkpoint_rank rank,
                                       std::shared_ptr<const shard_snapshot> shards) {
  const std::lock_guard lock{mutex_};
  unsaved_ = std::move(commit);
  shards_ = std::move(shards);
  rank_ = rank;
  is_started_ = false;
}

GANGWAY_INLINE void commit_saver::start() {
  const std::lock_guard lock{mutex_};
  if (unsaved_ && !std::exchange(is_started_, true)) writer_.write(unsaved_, rank_, shards_);
}

GANGWAY_INLINE bool commit_saver::try_start() {
  const std::lock_guard lock{mutex_};
  // This does not count as started: the writer may be content with the commit before, which `start` must not be.
  return !unsaved_ || is_started_ || writer_.try_write(unsaved_, rank_);
}

GANGWAY_INLINE void commit_saver::save(deadline until) {
  std::unique_lock lock{mutex_};
  if (!unsaved_) return;
  const checkpoint_rank saving = rank_;
  const std::weak_ptr<const shard_snapshot> shards = shards_;
  // Even if it has been started: that attempt may have failed long ago.
  writer_.write(unsaved_, saving, shards_);
  is_started_ = true;
  lock.unlock();
  writer_.wait(until);
  lock.lock();
  if (rank_ == saving && shards_ == shards.lock()) unsaved_.reset();
}

}  // namespace gangway::detail
