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

/// Threads that take parts of a large batch off its caller. They start with the first such batch.
class helper_threads {
 public:
  /// `threads` counts the caller.
  explicit helper_threads(std::size_t threads) : wanted_{std::max<std::size_t>(threads, 1) - 1} {}
  helper_threads(const helper_threads&) = delete;
  helper_threads& operator=(const helper_threads&) = delete;
  ~helper_threads();

  /// Calls `work(first, size)` for parts that make up `count`. If any throws, this throws what the earliest did.
  /// While the helpers are busy with one caller, others work alone.
  template <class Work>
  void share_out(std::size_t count, const Work& work) {
    std::unique_lock turn{one_caller_, std::defer_lock};
    if (wanted_ == 0 || count < 2 * smallest_part || !turn.try_lock()) return work(std::size_t{0}, count);
    while (threads_.size() < wanted_) threads_.push_back(background_thread([this] { help(); }));

    std::unique_lock lock{mutex_};
    job_ = {.work = std::cref(work), .count = count, .part = std::max(smallest_part, count / (8 * (wanted_ + 1)))};
    work_posted_.notify_all();
    take_parts(lock);
    // Needs no deadline of its own: each part either computes, or waits with one.
    part_done_.wait(lock, [&] { return job_.running == 0; });
    if (const auto failure = std::exchange(job_, {}).failure) std::rethrow_exception(failure);
  }

 private:
  /// Takes several times as long as waking a thread does.
  static constexpr std::size_t smallest_part = 1 << 16;

  struct job {
    std::function<void(std::size_t, std::size_t)> work;
    std::size_t count = 0;
    std::size_t part = 0;
    std::size_t next = 0;
    int running = 0;
    std::exception_ptr failure;
    std::size_t failed_part = 0;

    bool has_parts() const { return next < count && !failure; }
  };

  void help();

  void take_parts(std::unique_lock<std::mutex>& lock);

  const std::size_t wanted_;
  std::mutex one_caller_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::condition_variable work_posted_, part_done_;
  job job_;
  bool ending_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/helper_threads.ipp>
#endif
