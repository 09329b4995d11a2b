#pragma once

#include <latch>

#include <gangway/group/detail/progress/progress_thread.hpp>
#include <gangway/group/detail/progress/spin_policy.hpp>

namespace gangway::detail {

/// Starts callers' operations, and waits for them.
///
/// A caller that waits drives the engine itself, since a hand-over to another thread costs more than a small message:
/// it spins, then yields, then sleeps.
class waiter {
 public:
  waiter(std::unique_ptr<transport_interface> transport, const membership& self)
      : crowding_{self.size}, heartbeat_timeout_{self.options.heartbeat_timeout}, shared_{std::move(transport), self} {}

  /// Runs `action` on the engine, from any thread.
  template <class Action>
  auto with_engine(Action&& action) {
    visit inside{shared_};
    inside.hands_over = true;
    return action(*inside);
  }

  template <class Look>
  auto inspect(Look&& look) {
    return shared_.inspect(look);
  }

  /// Runs an operation to its end.
  template <class Begin>
  void run(operation& call, Begin&& begin) {
    visit inside{shared_};
    add_waiter(call);
    launch(*inside, call, begin);
    if (!call.done || call.failure) await(inside, call, clock::time_point::max());
  }

  /// Starts an operation, and leaves it to the background thread.
  template <class Begin>
  void start(operation& call, Begin&& begin) {
    visit inside{shared_};
    launch(*inside, call, begin);
    inside.hands_over = !call.done;
  }

  /// These two do not wake that thread. They are for a caller that will soon wait, or `hand_over`.
  template <class Begin>
  void start_quietly(operation& call, Begin&& begin) {
    const visit inside{shared_};
    launch(*inside, call, begin);
  }
  void call_back_quietly(operation& call, std::function<void()> callback) {
    const visit inside{shared_};
    (call.done ? inside->due_callbacks() : call.callbacks).push_back(std::move(callback));
  }

  /// Waits for `call`, but returns early with a callback that falls due and is `wanted`, for the caller to run itself.
  template <class Wanted>
  std::function<void()> wait_for_callback(operation& call, clock::time_point until, Wanted wanted) {
    visit inside{shared_};
    std::function<void()> taken;
    add_waiter(call);
    drive(inside, until, [&] {
      auto& due = inside->due_callbacks();
      const auto found = std::ranges::find_if(due, wanted);
      if (found == due.end()) return call.done.load(std::memory_order_relaxed);
      taken = std::move(*found);
      due.erase(found);
      return true;
    });
    remove_waiter(call);
    return taken;
  }

  void hand_over() { shared_.hand_over(); }

  void wait(operation& call, clock::time_point until) {
    visit inside{shared_};
    add_waiter(call);
    await(inside, call, until);
    remove_waiter(call);
    inside.hands_over = !call.done;
  }

  /// Returns once the callbacks that are due have run, which is up to them.
  void finish_callbacks() {
    const auto reached = std::make_shared<std::latch>(1);
    with_engine([&](engine& ours) { ours.due_callbacks().emplace_back([reached] { reached->count_down(); }); });
    reached->wait();
  }

  /// Leaves the group, and ends the background thread. Operations still under way fail.
  void close() {
    {
      visit inside{shared_};
      inside->leave();
      const deadline until{inside->revoked() ? time_to_part : heartbeat_timeout_};
      drive(inside, until.when(), [&] { return inside->parted_from_everyone(); });
    }
    shared_.close();
    with_engine([](engine& ended) { ended.disconnect(); });
  }

 private:
  using visit = shared_engine::visit;

  static constexpr duration spin_time = std::chrono::microseconds{25};
  static constexpr duration yield_time = std::chrono::microseconds{500};
  static constexpr duration poll_interval = std::chrono::microseconds{50};
  /// After a revocation, how long a peer that does not read can hold up a failing call, and the group's destruction.
  static constexpr duration time_to_tell = std::chrono::milliseconds{100};
  static constexpr duration time_to_part = std::chrono::milliseconds{250};

  void add_waiter(operation& call) const {
    call.has_waiter = true;
    call.may_spin = crowding_.may_spin();
  }
  static void remove_waiter(operation& call) { call.has_waiter = call.may_spin = false; }

  template <class Begin>
  void launch(engine& ours, operation& call, Begin& begin) {
    ours.start(call, begin);
    // A caller whose calls all finish at once keeps the background thread away, so it must do that thread's work. But
    // reading the clock is a good part of such a call.
    if (!shared_.take_chores() && call.done && ++quick_calls_ % 16 != 0) return;
    const auto now = clock::now();
    if (!call.done) ours.set_expiry(call, now);
    if (now >= next_poll_ && !ours.failure()) {
      next_poll_ = now + poll_interval;
      ours.run_timers(now);
      ours.progress();
    }
  }

  [[gnu::noinline]] void await(visit& inside, operation& call, clock::time_point until) {
    drive(inside, until, [&] { return call.done.load(std::memory_order_relaxed); });
    if (!call.done || !call.failure || shared_.closed()) return;
    // The caller may well exit now. Had its peers not heard why, they would blame it.
    drive(inside, clock::now() + time_to_tell, [&] { return inside->told_everyone(); });
  }

  template <class Done>
  void drive(visit& inside, clock::time_point until, Done&& done) {
    engine& ours = *inside;
    std::optional<clock::time_point> idle_since;
    while (!done()) {
      const bool may_spin = crowding_.may_spin();
      bool moved = ours.progress();
      // Reading the clock takes longer than a look at shared memory.
      for (int look = 1; may_spin && look < 32 && !moved; ++look) moved = ours.progress();
      if (done()) return;
      const auto now = clock::now();
      moved |= ours.run_timers(now);
      if (now >= until) return;
      if (moved) {
        inside.announce();
        idle_since.reset();
        if (inside.contended()) inside.yield();
        continue;
      }
      if (!idle_since) idle_since = now;
      if (may_spin && now - *idle_since < spin_time && !inside.contended()) continue;
      // Until it is armed, a transport may overlook the steps of a new connection.
      if (now - *idle_since < yield_time && !ours.links().any_opening()) {
        inside.yield();
        crowding_.count_yield(clock::now() - now);
      } else {
        inside.sleep(until);
      }
    }
  }

  crowding crowding_;
  const duration heartbeat_timeout_;
  clock::time_point next_poll_;
  unsigned quick_calls_ = 0;
  shared_engine shared_;
};

}  // namespace gangway::detail
