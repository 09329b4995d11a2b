#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <latch>
#include <mutex>
#include <optional>
#include <thread>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/detail/progress/engine.hpp>
#include <gangway/group/detail/progress/engine_lock.hpp>

namespace gangway::detail {

/// Owns the engine and its lock, and lets application threads lock the engine and sleep on it. Until it is closed, the
/// endpoint's thread is its progress thread.
///
/// The progress thread does not poll the transport while an application thread does, so incoming messages do not wake
/// it. It takes over after 2 ms with no caller, to send heartbeats, advance non-blocking calls and run callbacks. A
/// caller that sleeps does the first two itself, so the progress thread then waits for that call to end.
class progress_thread final : endpoint_thread::client {
 public:
  progress_thread(endpoint_use use, const membership& self)
      : thread_{use.endpoint->thread()}, engine_{std::move(use), self} {
    mutex_.note_activity();  // The first call is about to come.
    thread_->attach(*this, takeover_delay);
  }

  /// Holds the engine's lock for an application thread.
  class guard {
   public:
    explicit guard(progress_thread& owner) : owner_{owner} { acquire(); }
    guard(const guard&) = delete;
    guard& operator=(const guard&) = delete;
    ~guard() {
      // Sleeping threads must arm the transport again, and may have a new deadline.
      owner_.wake_waiters();
      const bool has_work = requests_takeover && !owner_.engine_.is_finished();
      const bool is_awaited = std::exchange(owner_.awaits_caller_, false);
      owner_.mutex_.unlock();
      if (is_awaited) owner_.thread_->wakeup().notify();
      if (has_work) owner_.request_takeover();
    }

    engine& operator*() const { return owner_.engine_; }
    engine* operator->() const { return &owner_.engine_; }
    bool contended() const { return owner_.mutex_.contended(); }

    /// Call after making progress, which other threads may be waiting for.
    void report_progress() const {
      owner_.mutex_.note_activity();
      owner_.wake_waiters();
    }

    void yield() const {
      const unlock_guard unlocked{*this};
      std::this_thread::yield();
    }

    /// A failure revokes the group. Thrown from here, it would unwind a call that the engine still refers to.
    void sleep(clock::time_point until) const try {
      auto& wakeups = owner_.caller_wakeups_;
      const auto spare = std::ranges::find(wakeups, false, &caller_wakeup::in_use);
      caller_wakeup& ours = spare != wakeups.end() ? *spare : wakeups.emplace_back();
      const std::optional<pause> planned = owner_.prepare_sleep(ours.wakeup, until);
      if (!planned) return;
      ours.in_use = true;
      ++owner_.sleeping_callers_;
      {
        const unlock_guard unlocked{*this};
        planned->take(ours.wakeup);
      }
      --owner_.sleeping_callers_;
      std::erase(owner_.sleepers_, &ours.wakeup);
      ours.in_use = false;
    } catch (const error& cause) {
      owner_.engine_.revoke(cause);
    }

    /// Set this if work remains for the progress thread when the lock is released.
    bool requests_takeover = false;

   private:
    struct unlock_guard {
      explicit unlock_guard(const guard& held) : outer{held} { outer.owner_.mutex_.unlock(); }
      unlock_guard(const unlock_guard&) = delete;
      unlock_guard& operator=(const unlock_guard&) = delete;
      ~unlock_guard() { outer.acquire(); }

      const guard& outer;
    };

    void acquire() const {
      owner_.mutex_.note_activity();
      owner_.mutex_.lock();
    }

    progress_thread& owner_;
  };

  /// Read-only access to the engine. It neither wakes the progress thread nor delays its takeover, so it is cheap and
  /// safe to poll.
  template <class Read>
  auto inspect(Read&& read) {
    const std::scoped_lock lock{mutex_};
    return read(engine_);
  }

  /// Makes the progress thread take over now, despite recent activity by application threads.
  void request_takeover() {
    if (!takeover_requested_.exchange(true) && !closed_) thread_->wakeup().notify();
  }

  /// Whether the progress thread has left the timers to the application threads since the last call of this function.
  bool take_timer_duty() {
    return deferred_to_callers_.load(std::memory_order_relaxed) && deferred_to_callers_.exchange(false);
  }

  bool closed() const { return closed_; }

  /// Lets the progress thread run the remaining callbacks, and leaves it to the next generation. Must be called before
  /// destruction.
  void close() {
    closed_ = true;
    await_callbacks();
    thread_->detach();
  }

 private:
  using pause = endpoint_thread::pause;

  static constexpr duration takeover_delay = std::chrono::milliseconds{2};

  struct caller_wakeup {
    event_fd wakeup;
    bool in_use = false;
  };

  /// Arms the transport. Returns a pause to take without the lock, or none if there is already work to do.
  std::optional<pause> prepare_sleep(const event_fd& wakeup, clock::time_point until) {
    if (!engine_.arm()) return std::nullopt;
    if (std::ranges::find(sleepers_, &wakeup) == sleepers_.end()) sleepers_.push_back(&wakeup);
    return pause{std::min(until, std::max(engine_.next_timer(), clock::now())), engine_.transport().descriptor()};
  }

  /// Wakes the threads that sleep on the engine, and passes due callbacks to the progress thread.
  void wake_waiters(const event_fd* except = nullptr) {
    if (!sleepers_.empty() || !engine_.due_callbacks().empty()) signal_wakeups(except);
  }

  [[gnu::noinline]] void signal_wakeups(const event_fd* except) {
    for (const event_fd* sleeper : sleepers_) {
      if (sleeper != except) sleeper->notify();
    }
    sleepers_.clear();
    auto& due = engine_.due_callbacks();
    if (due.empty()) return;
    const std::scoped_lock lock{callbacks_mutex_};
    std::ranges::move(due, std::back_inserter(callbacks_));
    due.clear();
    thread_->wakeup().notify();
  }

  void run_callbacks() {
    std::unique_lock lock{callbacks_mutex_};
    running_callbacks_.swap(callbacks_);
    lock.unlock();
    for (const auto& callback : running_callbacks_) callback();
    running_callbacks_.clear();
  }

  void await_callbacks() {
    std::unique_lock lock{callbacks_mutex_};
    if (callbacks_.empty()) return;
    const auto reached = std::make_shared<std::latch>(1);
    callbacks_.emplace_back([reached] { reached->count_down(); });
    lock.unlock();
    thread_->wakeup().notify();
    reached->wait();
  }

  std::optional<pause> step() override {
    run_callbacks();
    if (closed_) return pause{};
    const bool requested = takeover_requested_.exchange(false);
    const std::uint64_t activity = mutex_.activity();
    const bool callers_active = std::exchange(activity_seen_, activity) != activity && !requested;
    std::unique_lock lock{mutex_, std::defer_lock};
    const bool is_locked = (!callers_active || sleeping_callers_ > 0) && !mutex_.contended() && lock.try_lock();
    if (is_locked && sleeping_callers_ > 0) {
      awaits_caller_ = true;
      return pause{};
    }
    if (!is_locked || callers_active) {
      deferred_to_callers_.store(true, std::memory_order_relaxed);
      return pause{clock::now() + takeover_delay};
    }
    if (const bool moved = engine_.progress(); engine_.run_timers(clock::now()) || moved) {
      wake_waiters(&thread_->wakeup());
      return std::nullopt;
    }
    return prepare_sleep(thread_->wakeup(), clock::time_point::max());
  }

  const std::shared_ptr<endpoint_thread> thread_;
  engine_lock mutex_;
  engine engine_;
  std::vector<const event_fd*> sleepers_;
  std::deque<caller_wakeup> caller_wakeups_;
  std::atomic<int> sleeping_callers_ = 0;  ///< Changes only under the lock.
  bool awaits_caller_ = false;             ///< The progress thread has no timer, and the next guard to end wakes it.
  std::uint64_t activity_seen_ = 0;

  /// An application thread has left work for the progress thread.
  std::atomic<bool> takeover_requested_ = false;
  std::atomic<bool> deferred_to_callers_ = false;
  std::atomic<bool> closed_ = false;

  std::mutex callbacks_mutex_;
  std::vector<std::function<void()>> callbacks_;
  std::vector<std::function<void()>> running_callbacks_;  ///< Swapped with `callbacks_`, to reuse the memory of both.
};

}  // namespace gangway::detail
