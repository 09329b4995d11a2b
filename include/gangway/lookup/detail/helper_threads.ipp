#pragma once

#include <gangway/lookup/detail/helper_threads.hpp>

namespace gangway::detail {

GANGWAY_INLINE helper_threads::~helper_threads() {
  {
    const std::scoped_lock lock{mutex_};
    ending_ = true;
  }
  work_posted_.notify_all();
  for (std::thread& each : threads_) each.join();
}

GANGWAY_INLINE void helper_threads::help() {
  std::unique_lock lock{mutex_};
  while (!ending_) {
    take_parts(lock);
    part_done_.notify_one();
    work_posted_.wait(lock, [&] { return ending_ || job_.has_parts(); });
  }
}

GANGWAY_INLINE void helper_threads::take_parts(std::unique_lock<std::mutex>& lock) {
  while (job_.has_parts()) {
    const std::size_t first = std::exchange(job_.next, job_.next + job_.part);
    ++job_.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      job_.work(first, std::min(job_.part, job_.count - first));
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --job_.running;
    if (failure && (!job_.failure || first < job_.failed_part)) {
      job_.failure = failure;
      job_.failed_part = first;
    }
  }
}

}  // namespace gangway::detail
