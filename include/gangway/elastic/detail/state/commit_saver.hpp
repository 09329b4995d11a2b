#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/checkpoint_writer.hpp>

namespace gangway::detail {

/// Keeps a member's last agreed commit within reach of any thread, so that it can be saved while the program computes
/// or hangs.
class commit_saver {
 public:
  /// Bounds the wait for a disk that hangs, where no call timeout applies.
  static constexpr duration timeout = std::chrono::minutes{10};

  explicit commit_saver(checkpoint_folder folder) : writer_{std::move(folder)} {}

  /// Replaces the commit to save. Null means that none needs saving.
  void hold(std::shared_ptr<const saved_state> commit, checkpoint_rank rank,
            std::shared_ptr<const shard_snapshot> shards);

  /// Starts writing the commit in the background, unless that has been done.
  void start();

  /// The same for a job that goes on. If it returns false, the write has to wait: call it for the next commit too.
  bool try_start();

  /// Returns once the commit is durable. Throws if it cannot be written.
  void save(deadline until = timeout);

  checkpoint_writer& writer() { return writer_; }

 private:
  std::mutex mutex_;
  std::shared_ptr<const saved_state> unsaved_;
  std::shared_ptr<const shard_snapshot> shards_;
  checkpoint_rank rank_;
  bool is_started_ = false;
  checkpoint_writer writer_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/commit_saver.ipp>
#endif
