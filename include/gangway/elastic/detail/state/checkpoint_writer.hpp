#pragma once

#include <memory>
#include <optional>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>

namespace gangway::detail {

/// Writes checkpoints on a thread of its own, which starts with the first. A commit that still waits gives way to a
/// newer one. A write that fails is tried again, with backoff, until it succeeds or gives way. Thread-safe.
class checkpoint_writer {
 public:
  explicit checkpoint_writer(checkpoint_folder folder);
  checkpoint_writer(const checkpoint_writer&) = delete;
  checkpoint_writer& operator=(const checkpoint_writer&) = delete;

  /// Drops a commit that still waits, and gives a write that is under way a few seconds.
  ~checkpoint_writer();

  /// Queues the commit, which nobody may change until it has been through `reclaim`.
  void write(std::shared_ptr<const saved_state> commit, const checkpoint_rank& rank,
             std::shared_ptr<const shard_snapshot> shards = nullptr);

  /// Queues a call of `checkpoint_folder::on_complete`.
  void on_complete(const checkpoint_rank& rank);

  struct progress {
    bool is_writing = false;
    checkpoint_rank written;  ///< By the last write that succeeded.
  };
  progress status();

  /// Like `write`, for a job that goes on committing. It returns false if a large commit has to wait, for another write
  /// or for a spare buffer. Offer the next commit too, so that the job gets this one's buffer back.
  bool try_write(std::shared_ptr<const saved_state> commit, const checkpoint_rank& rank);

  /// Returns once all that was queued is durable. Throws if the next attempt fails, or at the deadline.
  void wait(deadline until);

  /// Why the last attempt failed, unless that has been told already.
  std::optional<error> take_failure();

  /// Call it before overwriting `buffer`. If the writer still needs that commit, it leaves another buffer in its place.
  void reclaim(std::shared_ptr<saved_state>& buffer);

 private:
  class queue;

  /// Shared with the thread, which outlives this object if the disk hangs.
  std::shared_ptr<queue> queue_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_writer.ipp>
#endif
