#pragma once

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/launch/detail/torchrun/write_queue.hpp>

namespace gangway::detail {

GANGWAY_INLINE write_queue::~write_queue() {
  {
    const std::scoped_lock lock{mutex_};
    is_closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

GANGWAY_INLINE void write_queue::add(std::size_t bytes, std::function<void()> write) {
  constexpr std::size_t capacity = 64 << 20;
  constexpr std::size_t overhead = 128;  // A progress bar writes a few bytes at a time.
  if (!thread_.joinable()) thread_ = background_thread([this] { run(); });
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return bytes_ < capacity; });
  bytes_ += writes_.emplace_back(bytes + overhead, std::move(write)).first;
  changed_.notify_all();
}

GANGWAY_INLINE void write_queue::wait_until_empty() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return writes_.empty(); });
}

GANGWAY_INLINE void write_queue::run() {
  std::unique_lock lock{mutex_};
  while (true) {
    changed_.wait(lock, [this] { return is_closing_ || !writes_.empty(); });
    if (writes_.empty()) return;
    const auto& [bytes, write] = writes_.front();
    lock.unlock();
    write();
    lock.lock();
    bytes_ -= bytes;
    writes_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace gangway::detail
