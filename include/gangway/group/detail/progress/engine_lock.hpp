#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace gangway::detail {

/// The engine's mutex. It also tells whether other threads wait for it, and whether application threads have used the
/// engine recently.
class engine_lock {
 public:
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

  void lock() {
    if (try_lock()) return;
    ++contenders_;
    mutex_.lock();
    --contenders_;
  }

  bool contended() const { return contenders_.load(std::memory_order_relaxed) > 0; }

  /// A counter that changes whenever an application thread uses the engine. Lost updates are harmless.
  std::uint64_t activity() const { return activity_.load(std::memory_order_relaxed); }
  void note_activity() { activity_.store(activity() + 1, std::memory_order_relaxed); }

 private:
  std::mutex mutex_;
  std::atomic<int> contenders_ = 0;
  std::atomic<std::uint64_t> activity_ = 0;
};

}  // namespace gangway::detail
