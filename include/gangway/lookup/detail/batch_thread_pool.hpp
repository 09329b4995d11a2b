#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>

namespace gangway::detail {

/// A thread pool that splits a large lookup batch between the caller and its threads. They start on first use.
class batch_thread_pool {
 public:
  /// `threads` includes the calling thread.
  explicit batch_thread_pool(std::size_t threads) : pool_size_{std::max<std::size_t>(threads, 1) - 1} {}
  batch_thread_pool(const batch_thread_pool&) = delete;
  batch_thread_pool& operator=(const batch_thread_pool&) = delete;
  ~batch_thread_pool();

  /// Calls `work(first, size)` for parts that cover [0, `count`). If any throw, rethrows the exception of the lowest
  /// part. While the pool serves one caller, other callers do their work on their own thread.
  template <class Work>
  void parallel_for(std::size_t count, const Work& work) {
    std::unique_lock exclusive{one_caller_, std::defer_lock};
    if (pool_size_ == 0 || count < 2 * smallest_part || !exclusive.try_lock()) return work(std::size_t{0}, count);
    while (threads_.size() < pool_size_) threads_.push_back(background_thread([this] { run_thread(); }));

    std::unique_lock lock{mutex_};
    batch_ = {.work = std::cref(work), .count = count, .part = std::max(smallest_part, count / (8 * (pool_size_ + 1)))};
    work_posted_.notify_all();
    run_parts(lock);
    // No deadline is needed here: each part only computes, or waits with a deadline of its own.
    part_done_.wait(lock, [&] { return batch_.running == 0; });
    if (const auto failure = std::exchange(batch_, {}).failure) std::rethrow_exception(failure);
  }

 private:
  /// A part of this size takes several times as long as waking a thread.
  static constexpr std::size_t smallest_part = 1 << 16;

  struct batch {
    std::function<void(std::size_t, std::size_t)> work;
    std::size_t count = 0;
    std::size_t part = 0;
    std::size_t next = 0;
    int running = 0;
    std::exception_ptr failure;
    std::size_t failed_part = 0;

    bool has_parts() const { return next < count && !failure; }
  };

  void run_thread();

  void run_parts(std::unique_lock<std::mutex>& lock);

  const std::size_t pool_size_;
  std::mutex one_caller_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::condition_variable work_posted_, part_done_;
  batch batch_;
  bool stopping_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/batch_thread_pool.ipp>
#endif
