#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/elastic/detail/state/checkpoint_writer.hpp>

namespace gangway::detail {

class checkpoint_writer::queue : public std::enable_shared_from_this<queue> {
 public:
  explicit queue(checkpoint_folder folder) : folder_{std::move(folder)} {}

  void write(std::shared_ptr<const saved_state> commit, const checkpoint_rank& rank,
             std::shared_ptr<const shard_snapshot> shards) {
    const std::lock_guard lock{mutex_};
    push({.commit = std::move(commit), .rank = rank, .shards = std::move(shards)});
  }

  void on_complete(const checkpoint_rank& rank) {
    const std::lock_guard lock{mutex_};
    completed_ = rank;
    changed_.notify_all();
  }

  progress status() {
    const std::lock_guard lock{mutex_};
    return {waiting_.commit || writing_.commit, written_rank_};
  }

  bool try_write(std::shared_ptr<const saved_state> commit, const checkpoint_rank& rank) {
    const std::lock_guard lock{mutex_};
    // The write of an earlier offer has begun since, and that is the checkpoint that was due.
    if (std::exchange(writing_.was_declined, false)) return true;
    const std::size_t size = commit->bytes.size();
    push({.commit = std::move(commit), .rank = rank, .needs_spare = size >= large_bytes});
    waiting_.was_declined = waiting_.needs_spare && (writing_.commit || !has_spare(size));
    return !waiting_.was_declined;
  }

  void wait(deadline until) {
    std::unique_lock lock{mutex_};
    const std::uint64_t wanted = queued_, failures_before = failures_;
    if (written_ >= wanted) return;
    retry_at_ = {};
    waiting_.needs_spare = false;
    changed_.notify_all();
    const auto has_failed = [&] { return failures_ > failures_before && failed_ >= wanted; };
    if (!changed_.wait_until(lock, until.when(), [&] { return written_ >= wanted || has_failed(); })) {
      fail(errc::timed_out, "timed out writing a checkpoint in {}; is its disk stuck?", folder_.path().string());
    }
    if (written_ >= wanted) return;
    is_failure_told_ = true;
    throw error{*failure_};
  }

  std::optional<error> take_failure() {
    const std::lock_guard lock{mutex_};
    return std::exchange(is_failure_told_, true) ? std::nullopt : failure_;
  }

  void reclaim(std::shared_ptr<saved_state>& buffer) {
    const std::lock_guard lock{mutex_};
    if (!buffer || (buffer != waiting_.commit && buffer != writing_.commit)) return;
    buffer = spare_ ? std::move(spare_) : std::make_shared<saved_state>();
  }

  void stop() {
    std::unique_lock lock{mutex_};
    is_stopping_ = true;
    changed_.notify_all();
    const bool is_idle = changed_.wait_for(lock, std::chrono::seconds{5}, [&] { return !writing_.commit; });
    lock.unlock();
    if (thread_.joinable()) is_idle ? thread_.join() : thread_.detach();
  }

 private:
  /// From this size, the page faults of a new buffer would cost the job several times what a commit does.
  static constexpr std::size_t large_bytes = std::size_t{4} << 20;
  static constexpr duration first_pause = std::chrono::seconds{1}, longest_pause = std::chrono::seconds{16};

  struct request {
    std::shared_ptr<const saved_state> commit;
    checkpoint_rank rank;
    std::shared_ptr<const shard_snapshot> shards{};
    bool needs_spare = false;
    bool was_declined = false;  ///< `try_write` returned false for it.
    std::uint64_t serial = 0;
  };

  bool has_spare(std::size_t size) const { return spare_ && spare_->bytes.capacity() >= size; }

  void push(request next) {
    if (!thread_.joinable()) thread_ = background_thread([self = shared_from_this()] { self->run(); });
    next.serial = ++queued_;
    release(std::exchange(waiting_, std::move(next)).commit);
    changed_.notify_all();
  }

  /// A buffer that the job has given up for the spare becomes the spare.
  void release(std::shared_ptr<const saved_state>&& commit) {
    if (commit.use_count() == 1 && !spare_) spare_ = std::const_pointer_cast<saved_state>(commit);
    commit.reset();
  }

  void run() {
    std::unique_lock lock{mutex_};
    while (!is_stopping_) {
      if (const auto complete = std::exchange(completed_, std::nullopt)) {
        lock.unlock();
        attempt([&] { folder_.on_complete(*complete); });  // If it fails, old checkpoints stay until the next.
        lock.lock();
      } else if (!waiting_.commit) {
        changed_.wait(lock);
      } else if (const clock::time_point start = retry_at_; clock::now() < start) {
        changed_.wait_until(lock, start);
      } else {
        if (waiting_.needs_spare && !has_spare(waiting_.commit->bytes.size())) make_spare(lock);
        write_waiting(lock);
      }
    }
  }

  void make_spare(std::unique_lock<std::mutex>& lock) {
    const std::size_t size = waiting_.commit->bytes.size();
    std::shared_ptr<saved_state> made = std::move(spare_);
    lock.unlock();
    try {
      made = std::make_shared<saved_state>();
      made->bytes.resize(size);
    } catch (const std::bad_alloc&) {  // Ignored: the job may never need the spare.
    }
    lock.lock();
    spare_ = std::move(made);
  }

  void write_waiting(std::unique_lock<std::mutex>& lock) {
    writing_ = std::exchange(waiting_, {});
    lock.unlock();
    std::optional<error> failure = attempt([&] {
      const saved_state& commit = *writing_.commit;
      writing_.shards ? folder_.write(commit, writing_.rank, *writing_.shards) : folder_.write(commit, writing_.rank);
    });
    lock.lock();
    request done = std::exchange(writing_, {});
    is_failure_told_ = !failure;
    if (failure) {
      failure_ = std::move(failure);
      ++failures_;
      failed_ = done.serial;
      retry_at_ = clock::now() + pause_;
      pause_ = std::min(2 * pause_, longest_pause);
      if (!waiting_.commit) std::swap(waiting_, done);
    } else {
      written_ = done.serial;
      written_rank_ = done.rank;
      pause_ = first_pause;
    }
    release(std::move(done.commit));
    changed_.notify_all();
  }

  template <class Work>
  std::optional<error> attempt(Work work) const {
    try {
      work();
      return std::nullopt;
    } catch (const error& cause) {
      return cause;
    } catch (const std::exception& cause) {
      return error{errc::system,
                   fmt::format("cannot write a checkpoint in {}: {}", folder_.path().string(), cause.what())};
    }
  }

  const checkpoint_folder folder_;
  std::mutex mutex_;
  std::condition_variable changed_;
  request waiting_, writing_;
  std::shared_ptr<saved_state> spare_;
  std::uint64_t queued_ = 0, written_ = 0, failed_ = 0;  ///< The serial of the last request that was so.
  std::uint64_t failures_ = 0;
  checkpoint_rank written_rank_;
  std::optional<checkpoint_rank> completed_;
  std::optional<error> failure_;
  bool is_failure_told_ = true;
  clock::time_point retry_at_;
  duration pause_ = first_pause;
  bool is_stopping_ = false;
  std::thread thread_;
};

GANGWAY_INLINE checkpoint_writer::checkpoint_writer(checkpoint_folder folder)
    : queue_{std::make_shared<queue>(std::move(folder))} {}

GANGWAY_INLINE checkpoint_writer::~checkpoint_writer() { queue_->stop(); }

GANGWAY_INLINE void checkpoint_writer::write(std::shared_ptr<const saved_state> commit, const checkpoint_rank& rank,
                                             std::shared_ptr<const shard_snapshot> shards) {
  queue_->write(std::move(commit), rank, std::move(shards));
}

GANGWAY_INLINE void checkpoint_writer::on_complete(const checkpoint_rank& rank) { queue_->on_complete(rank); }

GANGWAY_INLINE checkpoint_writer::progress checkpoint_writer::status() { return queue_->status(); }

GANGWAY_INLINE bool checkpoint_writer::try_write(std::shared_ptr<const saved_state> commit,
                                                 const checkpoint_rank& rank) {
  return queue_->try_write(std::move(commit), rank);
}

GANGWAY_INLINE void checkpoint_writer::wait(deadline until) { queue_->wait(until); }

GANGWAY_INLINE std::optional<error> checkpoint_writer::take_failure() { return queue_->take_failure(); }

GANGWAY_INLINE void checkpoint_writer::reclaim(std::shared_ptr<saved_state>& buffer) { queue_->reclaim(buffer); }

}  // namespace gangway::detail
