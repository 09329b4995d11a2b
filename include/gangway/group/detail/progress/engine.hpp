#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include <gangway/group/detail/p2p/frame_dispatch.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail {

/// One member's side of a group: runs its operations over a transport, and ends them all when the group breaks.
/// It never blocks and has no thread; `waiter` decides who calls it, one at a time.
///
/// A small call passes through dozens of short functions, and in a large program g++ runs out of room to inline them.
/// So the entries of that path are `flatten`, here and above, and what branches off it is `noinline`.
class engine {
 public:
  engine(std::unique_ptr<transport_interface> transport, const membership& self)
      : transport_{std::move(transport)},
        links_{*transport_, self.rank, self.size},
        watch_{links_, self.options.heartbeat_timeout},
        active_{links_, self.options.heartbeat_timeout} {}

  transport_interface& transport() { return *transport_; }
  link_table& links() { return links_; }
  exchange& post() { return post_; }

  const std::optional<error>& failure() const { return end_.failure(); }
  const std::optional<revocation_notice>& revoked() const { return end_.revoked(); }
  bool told_everyone() const { return end_.told_everyone(); }
  bool parted_from_everyone() const { return end_.parted_from_everyone(); }

  /// Callbacks for the background thread to run.
  std::vector<std::function<void()>>& due_callbacks() { return due_; }

  /// `begin` posts the operation's sends and receives, or gives it a body that does.
  template <class Begin>
  void start(operation& call, Begin&& begin) {
    if (failure()) return finish(call);
    call.pending = 1;
    end_.guard([&] {
      if (call.about.call.collective()) post_.begin_collective(call);
      if (timeline_) timeline_->begin(&call, {generation_, call.about.context, call.about.tag, call.about.call});
      call.body = begin(post_, call);
    });
    call.suspended = call.body.handle();
    if (!call.suspended && call.pending == 1 && end_.healthy()) {
      mark_done(call);
    } else {
      active_.add(call);
      ready_.settle(call);
    }
    if (end_.healthy()) end_.guard([&] { carry_on(); });
    conclude();
  }

  void set_expiry(operation& call, clock::time_point now) { active_.set_expiry(call, now); }

  /// Says whether anything happened.
  [[gnu::flatten, gnu::noinline]] bool progress() {
    bool moved = false;
    end_.guard([&] {
      moved = transport_->progress(intake_);
      moved |= post_.large().fetch_some();
      moved |= post_.in_memory().look();
      moved |= carry_on();
    });
    return conclude() || moved;
  }

  /// Prepares for sleep on the transport's descriptor. False if there is something to do already.
  bool arm() {
    bool quiet = false;
    end_.guard([&] { quiet = post_.in_memory().arm(); });
    return transport_->arm() && quiet;
  }

  clock::time_point next_timer() const { return std::min(watch_.next_check(), active_.next_check()); }

  /// Says whether anything was due, or happened.
  [[gnu::noinline]] bool run_timers(clock::time_point now) {
    if (now < next_timer()) return now >= next_survey_ && survey(now);
    end_.guard([&] {
      if (auto loss = watch_.check(now, !failure())) end_.note(*loss);
      if (end_.healthy() && !watch_.mend_ring()) post_.see_off_everyone();
      if (auto verdict = active_.check(now)) end_.note(*verdict);
    });
    conclude();
    return true;
  }

  /// Takes back a receive that nothing has matched yet, and says whether it could.
  bool cancel(operation& call) {
    if (call.about.call.kind != call_kind::receive || !post_.cancel(call)) return false;
    call.failure.emplace(errc::revoked, "the receive was cancelled");
    finish(call);
    return true;
  }

  void revoke(const error& cause) {
    end_.note(cause);
    conclude();
  }

  void on_revoked(std::uint32_t context, std::function<void(const error&)> callback) {
    end_.add_listener(context, std::move(callback));
    end_.notify_listeners(due_);
  }

  void record_in(std::shared_ptr<trace_buffer> calls, std::uint64_t generation) {
    timeline_ = std::move(calls);
    generation_ = generation;
  }

  /// A group or subgroup is being destroyed.
  void forget(std::uint32_t context) {
    post_.calls().forget(context);
    end_.remove_listeners(context);
  }

  void leave() {
    if (failure()) return;
    end_.leave();
    shut_down();
  }

  /// Closes the streams, once this member has left.
  void disconnect() {
    for (link* peer : links_.all()) peer->gone = true;
    transport_.reset();
  }

 private:
  /// A transport looks for new connections now and then, and before sleep. A member that never sleeps must ask.
  bool survey(clock::time_point now) {
    next_survey_ = now + std::chrono::milliseconds{2};
    end_.guard([&] { arm(); });
    return progress();
  }

  /// Runs operations as far as they can go, and sends what there is to send. Says whether anything was sent at first.
  bool carry_on() {
    const bool moved = links_.flush(ready_);
    while (operation* const call = ready_.next()) {
      // While the body runs, it counts as pending itself, so that what it posts cannot make it ready a second time.
      call->pending = 1;
      if (call->suspended) call->suspended.resume();
      if (!call->suspended || call->body.handle().done()) {
        finish(*call);
      } else {
        ready_.settle(*call);
      }
      links_.flush(ready_);
    }
    return moved;
  }

  void finish(operation& call) {
    active_.remove(call);
    if (failure()) call.failure = failure();
    call.body = {};
    call.scratch.release();
    for (auto& callback : call.callbacks) due_.push_back(std::move(callback));
    call.callbacks.clear();
    mark_done(call);
  }

  void mark_done(operation& call) {
    if (timeline_) timeline_->end(&call, call.failure.has_value());
    call.done.store(true, std::memory_order_release);
  }

  /// Revokes the group if a cause has been noted, and says whether it did.
  bool conclude() {
    if (!end_.has_note()) return false;
    break_up();
    return true;
  }

  [[gnu::noinline]] void break_up() {
    end_.revoke_as_noted();
    shut_down();
    end_.notify_listeners(due_);
  }

  void shut_down() {
    post_.abandon();
    ready_.clear();
    while (!active_.empty()) finish(active_.oldest());
    for (link* peer : links_.all()) {
      if (peer->reachable()) end_.say_last_word(*peer);
    }
    end_.guard([&] { links_.flush(ready_); });
  }

  std::unique_ptr<transport_interface> transport_;
  link_table links_;
  watch watch_;
  active_calls active_;
  agenda ready_;
  exchange post_{*transport_, links_, ready_, watch_};
  ending end_{links_};
  intake intake_{links_, post_, watch_, active_, end_};
  clock::time_point next_survey_;
  std::vector<std::function<void()>> due_;
  std::shared_ptr<trace_buffer> timeline_;  ///< None unless the job is traced.
  std::uint64_t generation_ = 0;
};

}  // namespace gangway::detail
