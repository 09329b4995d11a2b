#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <gangway/core/detail/os/background_thread.hpp>

namespace gangway::detail {

/// Threads that share loops with the calling thread.
class thread_team {
 public:
  /// Its arguments are the thread's number, and the first and the end of a range.
  using range_body = std::function<void(std::size_t, std::size_t, std::size_t)>;

  explicit thread_team(std::size_t threads) {
    try {
      for (std::size_t number = 1; number < threads; ++number) {
        helpers_.push_back(background_thread([this, number] { serve(number); }));
      }
    } catch (const std::exception&) {  // Ignored: fewer threads give the same result.
    }
  }

  thread_team(const thread_team&) = delete;
  thread_team& operator=(const thread_team&) = delete;

  ~thread_team() {
    {
      const std::scoped_lock lock{mutex_};
      stopping_ = true;
    }
    started_.notify_all();
    for (auto& helper : helpers_) helper.join();
  }

  std::size_t size() const { return helpers_.size() + 1; }

  /// Covers the numbers below `count` with ranges of about `grain`, in no fixed order. Rethrows a body's exception.
  void for_ranges(std::size_t count, std::size_t grain, const range_body& body) {
    if (helpers_.empty() || count <= grain) return body(0, 0, count);
    loop shared{body, count, grain};
    std::unique_lock lock{mutex_};
    loop_ = &shared;
    ++loops_;
    started_.notify_all();
    take_ranges(0, lock);
    loop_ = nullptr;
    finished_.wait(lock, [&] { return shared.threads == 0; });
    if (shared.failure) std::rethrow_exception(shared.failure);
  }

 private:
  struct loop {
    const range_body& body;
    std::size_t count;
    std::size_t grain;
    std::atomic<std::size_t> next = 0;
    int threads = 0;
    std::exception_ptr failure = nullptr;
  };

  void take_ranges(std::size_t thread, std::unique_lock<std::mutex>& lock) {
    loop& shared = *loop_;
    ++shared.threads;
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (std::size_t first = 0; (first = shared.next.fetch_add(shared.grain)) < shared.count;) {
        shared.body(thread, first, std::min(shared.count, first + shared.grain));
      }
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) shared.failure = std::move(failure);
    if (--shared.threads == 0) finished_.notify_one();
  }

  void serve(std::size_t thread) {
    std::unique_lock lock{mutex_};
    for (std::uint64_t seen = 0;; seen = loops_) {
      started_.wait(lock, [&] { return stopping_ || (loop_ != nullptr && loops_ != seen); });
      if (stopping_) return;
      take_ranges(thread, lock);
    }
  }

  std::mutex mutex_;
  std::condition_variable started_, finished_;
  loop* loop_ = nullptr;  ///< The loop that a thread may still join.
  std::uint64_t loops_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace gangway::detail
