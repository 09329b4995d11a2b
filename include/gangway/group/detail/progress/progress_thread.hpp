#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/detail/progress/engine.hpp>
#include <gangway/group/detail/progress/engine_lock.hpp>

namespace gangway::detail {

/// An engine that threads take turns in and sleep on, with the background thread that drives it when no caller does.
///
/// That thread stands back while callers are active, so that no arrival has to wake it, and takes over when they stop:
/// for heartbeats, non-blocking calls and callbacks.
class shared_engine {
 public:
  shared_engine(std::unique_ptr<transport_interface> transport, const membership& self)
      : engine_{std::move(transport), self}, background_{background_thread([this] { stand_by(); })} {}

  /// A caller's stay in the engine.
  class visit {
   public:
    explicit visit(shared_engine& host) : host_{host} { enter(); }
    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;
    ~visit() {
      // Whoever sleeps must arm the transport again, and may have a new deadline.
      host_.spread_news();
      host_.mutex_.unlock();
      if (hands_over) host_.hand_over();
    }

    engine& operator*() const { return host_.engine_; }
    engine* operator->() const { return &host_.engine_; }
    bool contended() const { return host_.mutex_.contended(); }

    /// After something has happened, which others may be waiting for.
    void announce() const {
      host_.mutex_.show_activity();
      host_.spread_news();
    }

    void yield() const {
      const absence away{*this};
      std::this_thread::yield();
    }

    void sleep(clock::time_point until) const {
      auto& bells = host_.caller_bells_;
      const auto spare = std::ranges::find(bells, false, &caller_bell::taken);
      caller_bell& ours = spare != bells.end() ? *spare : bells.emplace_back();
      const std::optional<nap> planned = host_.lie_down(ours.bell, until);
      if (!planned) return;
      ours.taken = true;
      {
        const absence away{*this};
        planned->take();
      }
      std::erase(host_.sleepers_, &ours.bell);
      ours.taken = false;
    }

    /// Whether it leaves work for the background thread.
    bool hands_over = false;

   private:
    struct absence {
      explicit absence(const visit& paused) : from{paused} { from.host_.mutex_.unlock(); }
      absence(const absence&) = delete;
      absence& operator=(const absence&) = delete;
      ~absence() { from.enter(); }

      const visit& from;
    };

    void enter() const {
      host_.mutex_.show_activity();
      host_.mutex_.lock();
    }

    shared_engine& host_;
  };

  /// Only reads. It neither wakes the background thread nor keeps it away, so it is cheap, and safe to poll.
  template <class Look>
  auto inspect(Look&& look) {
    const std::scoped_lock lock{mutex_};
    return look(engine_);
  }

  /// Tells the background thread not to stand back for the callers that it has seen so far.
  void hand_over() {
    if (!wanted_.exchange(true)) background_bell_.ring();
  }

  /// Whether the background thread has left its work to the callers, since this was last asked.
  bool take_chores() { return stood_back_.load(std::memory_order_relaxed) && stood_back_.exchange(false); }

  bool closed() const { return closed_; }

  /// Ends the background thread. It must come before destruction.
  void close() {
    closed_ = true;
    background_bell_.ring();
    background_.join();
  }

 private:
  static constexpr duration stand_back_time = std::chrono::milliseconds{2};

  struct caller_bell {
    event_fd bell;
    bool taken = false;
  };

  /// A sleep that is planned under the lock, and taken without it.
  struct nap {
    int arrivals;
    const event_fd* bell;
    clock::time_point until;

    void take() const {
      wait_for_any({arrivals, bell->get()}, until);
      bell->silence();
    }
  };

  /// Nothing, if there is something to do already.
  std::optional<nap> lie_down(const event_fd& bell, clock::time_point until) {
    if (!engine_.arm()) return std::nullopt;
    if (std::ranges::find(sleepers_, &bell) == sleepers_.end()) sleepers_.push_back(&bell);
    return nap{engine_.transport().descriptor(), &bell, std::min(until, std::max(engine_.next_timer(), clock::now()))};
  }

  /// Wakes the threads that sleep on the engine, and passes due callbacks to the background thread.
  void spread_news(const event_fd* except = nullptr) {
    if (!sleepers_.empty() || !engine_.due_callbacks().empty()) ring_bells(except);
  }

  [[gnu::noinline]] void ring_bells(const event_fd* except) {
    for (const event_fd* sleeper : sleepers_) {
      if (sleeper != except) sleeper->ring();
    }
    sleepers_.clear();
    auto& due = engine_.due_callbacks();
    if (due.empty()) return;
    const std::scoped_lock lock{callbacks_mutex_};
    std::ranges::move(due, std::back_inserter(callbacks_));
    due.clear();
    background_bell_.ring();
  }

  void run_callbacks() {
    std::unique_lock lock{callbacks_mutex_};
    running_callbacks_.swap(callbacks_);
    lock.unlock();
    for (const auto& callback : running_callbacks_) callback();
    running_callbacks_.clear();
  }

  void stand_by() {
    std::uint64_t seen = 0;
    while (!closed_) {
      run_callbacks();
      const bool wanted = wanted_.exchange(false);
      const std::uint64_t activity = mutex_.activity();
      const bool callers_active = std::exchange(seen, activity) != activity && !wanted;
      std::unique_lock lock{mutex_, std::defer_lock};
      if (callers_active || mutex_.contended() || !lock.try_lock()) {
        stood_back_.store(true, std::memory_order_relaxed);
        wait_for_any({background_bell_.get()}, stand_back_time);
        background_bell_.silence();
      } else if (const bool moved = engine_.progress(); engine_.run_timers(clock::now()) || moved) {
        spread_news(&background_bell_);
      } else if (const auto planned = lie_down(background_bell_, clock::time_point::max())) {
        lock.unlock();
        planned->take();
      }
    }
    run_callbacks();
  }

  engine_lock mutex_;
  engine engine_;
  std::vector<const event_fd*> sleepers_;
  std::deque<caller_bell> caller_bells_;

  /// A caller has left work for the background thread.
  std::atomic<bool> wanted_ = false;
  std::atomic<bool> stood_back_ = false;
  std::atomic<bool> closed_ = false;

  std::mutex callbacks_mutex_;
  std::vector<std::function<void()>> callbacks_;
  std::vector<std::function<void()>> running_callbacks_;  ///< Swapped with those, so that neither is allocated again.
  event_fd background_bell_;
  std::thread background_;
};

}  // namespace gangway::detail
