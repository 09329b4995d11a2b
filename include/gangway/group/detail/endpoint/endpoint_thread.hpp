#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// The thread that serves an endpoint's generations, one after another, so that a regrouping neither starts a thread
/// nor waits for one to end.
class endpoint_thread {
 public:
  /// Until that time, until that descriptor is readable, or until a wake-up.
  struct pause {
    clock::time_point until = clock::time_point::max();
    int descriptor = -1;

    void take(const event_fd& wakeup) const {
      if (wait_for_any({wakeup.get(), descriptor}, until)) wakeup.clear();
    }
  };

  class client {
   public:
    /// Does some work. It is called again after the pause, or at once if it returns none.
    virtual std::optional<pause> step() = 0;

   protected:
    ~client() = default;
  };

  const event_fd& wakeup() const { return wakeup_; }

  /// The client's first step comes within `delay`.
  void attach(client& next, duration delay) {
    if (!thread_.joinable()) thread_ = background_thread([this] { run(); });
    std::unique_lock lock{mutex_};
    client_ = &next;
    const bool must_wake = paused_until_ > clock::now() + delay;
    lock.unlock();
    if (must_wake) wakeup_.notify();
  }

  /// Waits for the client's step to end, if it is in one. Its steps must return a pause from now on.
  void detach() {
    const std::scoped_lock lock{mutex_};
    client_ = nullptr;
  }

  /// Must be called before destruction.
  void stop() {
    is_stopping_ = true;
    wakeup_.notify();
    if (thread_.joinable()) thread_.join();
  }

 private:
  std::optional<pause> step() {
    const std::scoped_lock lock{mutex_};
    const std::optional<pause> next = client_ == nullptr ? pause{} : client_->step();
    paused_until_ = next ? next->until : clock::time_point::min();
    return next;
  }

  void run() {
    while (!is_stopping_) {
      if (const std::optional<pause> next = step()) next->take(wakeup_);
    }
  }

  std::mutex mutex_;
  client* client_ = nullptr;
  clock::time_point paused_until_ = clock::time_point::min();
  std::atomic<bool> is_stopping_ = false;
  event_fd wakeup_;
  std::thread thread_;
};

}  // namespace gangway::detail
