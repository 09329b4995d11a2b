#pragma once

#include <gangway/lookup/detail/batch_thread_pool.hpp>

namespace gangway::detail {

GANGWAY_INLINE batch_thread_pool::~batch_thread_pool() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  work_posted_.notify_all();
  for (std::thread& each : threads_) each.join();
}

GANGWAY_INLINE void batch_thread_pool::run_thread() {
  std::unique_lock lock{mutex_};
  while (!stopping_) {
    run_parts(lock);
    part_done_.notify_one();
    work_posted_.wait(lock, [&] { return stopping_ || batch_.has_parts(); });
  }
}

GANGWAY_INLINE void batch_thread_pool::run_parts(std::unique_lock<std::mutex>& lock) {
  while (batch_.has_parts()) {
    const std::size_t first = std::exchange(batch_.next, batch_.next + batch_.part);
    ++batch_.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      batch_.work(first, std::min(batch_.part, batch_.count - first));
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --batch_.running;
    if (failure && (!batch_.failure || first < batch_.failed_part)) {
      batch_.failure = failure;
      batch_.failed_part = first;
    }
  }
}

}  // namespace gangway::detail
