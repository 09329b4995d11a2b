#pragma once

#include <latch>
#include <span>

#include <gangway/group/detail/progress/progress_thread.hpp>
#include <gangway/group/detail/progress/spin_policy.hpp>

namespace gangway::detail {

/// Starts operations for application threads, and waits for them.
///
/// A waiting thread drives the engine itself, because a handoff to another thread costs more than a small message. It
/// spins, then yields, then sleeps.
class waiter {
 public:
  waiter(endpoint_use use, const membership& self)
      : spin_policy_{self.size}, heartbeat_timeout_{self.options.heartbeat_timeout}, progress_{std::move(use), self} {}

  /// Runs `action` with the engine locked. Any thread may call it.
  template <class Action>
  auto with_engine(Action&& action) {
    guard locked{progress_};
    locked.requests_takeover = true;
    return action(*locked);
  }

  template <class Read>
  auto inspect(Read&& read) {
    return progress_.inspect(read);
  }

  /// Runs an operation to completion.
  template <class Begin>
  void run(operation& call, Begin&& begin) {
    guard locked{progress_};
    add_waiter(call);
    launch(*locked, call, begin);
    if (!call.done || call.failure) await(locked, call, clock::time_point::max());
  }

  /// Starts an operation, and leaves it to the progress thread.
  template <class Begin>
  void start(operation& call, Begin&& begin) {
    guard locked{progress_};
    launch(*locked, call, begin);
    locked.requests_takeover = !call.done;
  }

  /// These two do not wake the progress thread. They are for a caller that will soon wait, or call `request_takeover`.
  template <class Begin>
  void start_without_wake(operation& call, Begin&& begin) {
    const guard locked{progress_};
    launch(*locked, call, begin);
  }
  void add_callback_without_wake(operation& call, std::function<void()> callback) {
    const guard locked{progress_};
    (call.done ? locked->due_callbacks() : call.callbacks).push_back(std::move(callback));
  }

  /// Waits for `call`, but returns early with a due callback that satisfies `wanted`, for the caller to run itself.
  template <class Wanted>
  std::function<void()> wait_for_callback(operation& call, clock::time_point until, Wanted wanted) {
    guard locked{progress_};
    std::function<void()> taken;
    add_waiter(call);
    progress_until(locked, until, [&] {
      auto& due = locked->due_callbacks();
      const auto found = std::ranges::find_if(due, wanted);
      if (found == due.end()) return call.done.load(std::memory_order_relaxed);
      taken = std::move(*found);
      due.erase(found);
      return true;
    });
    remove_waiter(call);
    return taken;
  }

  void request_takeover() { progress_.request_takeover(); }

  void wait(operation& call, clock::time_point until) {
    guard locked{progress_};
    add_waiter(call);
    await(locked, call, until);
    remove_waiter(call);
    locked.requests_takeover = !call.done;
  }

  /// Waits until one of the calls is done.
  void wait_any(std::span<operation* const> calls, clock::time_point until) {
    guard locked{progress_};
    for (operation* call : calls) {
      add_waiter(*call);
      call->is_one_of_several = calls.size() > 1;
    }
    const auto is_done = [](const operation* call) { return call->done.load(std::memory_order_relaxed); };
    progress_until(locked, until, [&] { return std::ranges::any_of(calls, is_done); });
    for (operation* call : calls) remove_waiter(*call);
    locked.requests_takeover = std::ranges::none_of(calls, is_done);
  }

  /// Handles whatever has arrived, without waiting.
  void poll() {
    const guard locked{progress_};
    if (locked->failure()) return;
    locked->run_timers(clock::now());
    locked->progress();
  }

  /// Waits for a group's collectives, because all members are about to leave it for a roster change.
  void begin_roster_change(std::uint32_t context) {
    guard locked{progress_};
    is_changing_roster_ = true;
    progress_until(locked, clock::time_point::max(), [&] { return !locked->pending().has_collective(context); });
  }
  /// Call it with the engine locked.
  bool is_changing_roster() const { return is_changing_roster_; }

  /// From now on, counts the failed calls that the calling thread waits for.
  void count_failed_calls() {
    const guard locked{progress_};
    counted_thread_ = std::this_thread::get_id();
  }
  std::uint64_t failed_calls() const { return failed_calls_; }

  /// Blocks until the callbacks that are due have run, however long they take.
  void finish_callbacks() {
    if (progress_.closed()) return;
    const auto reached = std::make_shared<std::latch>(1);
    with_engine([&](engine& ours) { ours.due_callbacks().emplace_back([reached] { reached->count_down(); }); });
    reached->wait();
  }

  /// Leaves the group, and stops the progress thread. Operations still in progress fail. Returns a mismatch that no
  /// call has thrown, since the members that made it were only sending. Once all members have left the body that uses
  /// the group, there is no need to wait for them, and one may have vanished since.
  std::optional<error> close(bool waits_for_peers = true) {
    if (progress_.closed()) return std::nullopt;
    {
      guard locked{progress_};
      locked->leave();
      const deadline until{locked->revoked() ? close_timeout : heartbeat_timeout_};
      progress_until(locked, waits_for_peers ? until.when() : clock::now(), [&] { return locked->can_close(); });
    }
    progress_.close();
    return with_engine([](engine& ended) {
      ended.disconnect();
      return ended.take_unreported_mismatch();
    });
  }

 private:
  using guard = progress_thread::guard;

  static constexpr duration spin_time = std::chrono::microseconds{25};
  static constexpr duration yield_time = std::chrono::microseconds{500};
  static constexpr duration poll_interval = std::chrono::microseconds{50};
  /// After a revocation, how long a peer that does not read may delay a failing call, and the group's destruction.
  static constexpr duration notify_timeout = std::chrono::milliseconds{100};
  static constexpr duration close_timeout = std::chrono::milliseconds{250};

  void add_waiter(operation& call) const {
    call.has_waiter = true;
    call.may_spin = spin_policy_.may_spin();
  }
  static void remove_waiter(operation& call) { call.has_waiter = call.is_one_of_several = call.may_spin = false; }

  template <class Begin>
  void launch(engine& ours, operation& call, Begin& begin) {
    ours.start(call, begin);
    // If all of a thread's calls finish at once, the progress thread never takes over, so the timers must run here. But
    // reading the clock is a large part of such a call, so do that only now and then.
    if (!progress_.take_timer_duty() && call.done && ++quick_calls_ % 16 != 0) return;
    const auto now = clock::now();
    if (!call.done) ours.set_expiry(call, now);
    if (now >= next_poll_ && !ours.failure()) {
      next_poll_ = now + poll_interval;
      ours.run_timers(now);
      ours.progress();
    }
  }

  [[gnu::noinline]] void await(guard& locked, operation& call, clock::time_point until) {
    progress_until(locked, until, [&] { return call.done.load(std::memory_order_relaxed); });
    if (!call.done || !call.failure || progress_.closed()) return;
    if (std::this_thread::get_id() == counted_thread_) ++failed_calls_;
    // The caller may exit now. Send the revocation first, or the peers would blame this member for the failure.
    progress_until(locked, clock::now() + notify_timeout, [&] { return locked->all_notified(); });
  }

  template <class Done>
  void progress_until(guard& locked, clock::time_point until, Done&& done) {
    engine& ours = *locked;
    std::optional<clock::time_point> idle_since;
    // Starting a call polls the engine, which may have completed another thread's call or made a callback due. The
    // peer that this thread is about to wait for may itself be waiting for that.
    locked.report_progress();
    while (!done()) {
      const bool may_spin = spin_policy_.may_spin();
      bool moved = ours.progress();
      // Poll several times for each clock read, which is slower than polling shared memory.
      for (int poll = 1; may_spin && poll < 32 && !moved; ++poll) moved = ours.progress();
      if (done()) return;
      const auto now = clock::now();
      moved |= ours.run_timers(now);
      if (now >= until) return;
      if (moved) {
        locked.report_progress();
        idle_since.reset();
        if (locked.contended()) locked.yield();
        continue;
      }
      if (!idle_since) idle_since = now;
      if (may_spin && now - *idle_since < spin_time && !locked.contended()) continue;
      // A transport may overlook the steps of a new connection until it is armed, so sleep at once if one is opening.
      if (now - *idle_since < yield_time && !ours.peers().any_opening()) {
        locked.yield();
        spin_policy_.count_yield(clock::now() - now);
      } else {
        locked.sleep(until);
      }
    }
  }

  spin_policy spin_policy_;
  const duration heartbeat_timeout_;
  clock::time_point next_poll_;
  unsigned quick_calls_ = 0;
  bool is_changing_roster_ = false;
  std::thread::id counted_thread_;
  std::atomic<std::uint64_t> failed_calls_ = 0;
  progress_thread progress_;
};

}  // namespace gangway::detail
