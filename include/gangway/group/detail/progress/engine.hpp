#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include <gangway/group/detail/p2p/frame_dispatcher.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail {

/// The progress engine: runs one member's operations over a transport, and fails them all when the group is revoked. It
/// never blocks and has no thread. `waiter` and `progress_thread` call it, under a lock.
///
/// A small call passes through dozens of short functions, and in a large program g++ exhausts its inlining budget on
/// them. So the entry points of that path are `flatten`, here and in the callers, and its cold branches are `noinline`.
class engine {
 public:
  engine(endpoint_use use, const membership& self)
      : transport_{&use.endpoint->transport()},
        peers_{std::move(use), self.rank, self.generation},
        detector_{peers_, self.options.heartbeat_timeout},
        pending_{peers_, self.options.heartbeat_timeout} {
    transport_->resume_fetching(self.generation);
    dispatcher_.resume_links();
    peers_.open_ring();
  }

  transport_interface& transport() { return *transport_; }
  peer_table& peers() { return peers_; }
  matcher& messages() { return messages_; }
  pending_operations& pending() { return pending_; }

  const std::optional<error>& failure() const { return revocation_.failure(); }
  const std::optional<revocation_notice>& revoked() const { return revocation_.revoked(); }
  std::optional<error> take_unreported_mismatch() { return revocation_.take_unreported_mismatch(); }
  bool all_notified() const { return revocation_.all_notified(); }
  /// Whether the group has ended, and this member has told its peers.
  bool is_finished() const { return failure() && all_notified(); }
  bool can_close() const { return peers_.endpoint().outlives_group || revocation_.can_close(); }

  /// Callbacks that the progress thread has yet to run.
  std::vector<std::function<void()>>& due_callbacks() { return due_; }

  /// `begin` either posts the operation's sends and receives, or returns a coroutine that does.
  template <class Begin>
  void start(operation& call, Begin&& begin) {
    if (failure()) return finish(call);
    call.pending = 1;
    revocation_.guard([&] {
      if (call.envelope.signature.collective()) messages_.begin_collective(call);
      if (trace_) {
        trace_->begin(&call, {generation_, call.envelope.context, call.envelope.tag, call.envelope.signature});
      }
      call.body = begin(messages_, call);
    });
    call.suspended = call.body.handle();
    if (!call.suspended && call.pending == 1 && revocation_.healthy()) {
      mark_done(call);
    } else {
      pending_.add(call);
      ready_.complete_one(call);
    }
    if (revocation_.healthy()) revocation_.guard([&] { run_ready(); });
    revoke_if_failed();
  }

  void set_expiry(operation& call, clock::time_point now) { pending_.set_expiry(call, now); }

  /// Polls the transport and shared memory once, and resumes the operations that are ready. Returns whether anything
  /// happened.
  [[gnu::flatten, gnu::noinline]] bool progress() {
    bool moved = false;
    revocation_.guard([&] {
      moved = call_transport([&] { return transport_->progress(dispatcher_); });
      moved |= messages_.rendezvous().fetch_some();
      moved |= messages_.barrier().poll();
      moved |= run_ready();
    });
    return revoke_if_failed() || moved;
  }

  /// Prepares to sleep on the transport's descriptor. Returns false if there is already work to do.
  bool arm() {
    bool quiet = false;
    revocation_.guard([&] {
      const bool is_barrier_quiet = messages_.barrier().arm();
      quiet = call_transport([&] { return transport_->arm(); }) && is_barrier_quiet;
    });
    return quiet;
  }

  clock::time_point next_timer() const { return std::min(detector_.next_check(), pending_.next_check()); }

  /// Sends heartbeats and checks timeouts. Returns whether anything was due or happened.
  [[gnu::noinline]] bool run_timers(clock::time_point now) {
    if (now < next_timer()) return now >= next_connection_poll_ && poll_connections(now);
    revocation_.guard([&] {
      if (auto loss = detector_.check(now, !failure())) revocation_.record_cause(*loss);
      if (revocation_.healthy() && !detector_.repair_ring()) messages_.on_all_peers_left();
      if (auto timeout = pending_.check(now)) revocation_.record_cause(*timeout);
    });
    revoke_if_failed();
    return true;
  }

  /// Cancels a receive that no message has matched yet. Returns whether it could.
  bool cancel(operation& call) {
    if (call.envelope.signature.collective() || !messages_.cancel(call)) return false;
    call.failure.emplace(errc::revoked, "the receive was cancelled");
    finish(call);
    return true;
  }

  void revoke(const error& cause) {
    revocation_.record_cause(cause);
    revoke_if_failed();
  }

  void on_revoked(std::uint32_t context, std::function<void(const error&)> callback) {
    revocation_.add_listener(context, std::move(callback));
    revocation_.notify_listeners(due_);
  }

  void set_trace(std::shared_ptr<trace_buffer> calls, std::uint64_t generation) {
    trace_ = std::move(calls);
    generation_ = generation;
  }

  /// Drops the state of a group or subgroup that is being destroyed.
  void forget(std::uint32_t context) {
    messages_.calls().forget(context);
    revocation_.remove_listeners(context);
  }

  void leave() {
    if (failure()) return;
    revocation_.leave();
    shut_down();
  }

  /// After this member has left, makes every later call throw `cause`, even if the group has failed for another.
  void replace_failure(const error& cause) { revocation_.replace_failure(cause); }

  /// Gives up the endpoint, once this member has left. Unless the next generation has a use for them, the streams
  /// close.
  void disconnect() { peers_.release(); }

 private:
  /// A group has only one cause. If it has that already, the transport's error is kept for the next generation.
  template <class Call>
  bool call_transport(Call&& call) {
    try {
      return call();
    } catch (...) {
      std::exception_ptr& kept = peers_.endpoint().unreported_error;
      if (!revocation_.healthy() && !kept) kept = std::current_exception();
      throw;
    }
  }

  /// A transport checks for new connections only occasionally, and when armed. A member that never sleeps must
  /// therefore arm it from time to time.
  bool poll_connections(clock::time_point now) {
    next_connection_poll_ = now + std::chrono::milliseconds{2};
    arm();
    return progress();
  }

  /// Resumes the ready operations, and flushes the send queues. Returns whether anything happened.
  bool run_ready() {
    bool moved = peers_.flush(ready_);
    while (operation* const call = ready_.next()) {
      moved = true;
      // The running body counts as pending itself, so that what it posts cannot make it ready a second time.
      call->pending = 1;
      if (call->suspended) call->suspended.resume();
      if (!call->suspended || call->body.handle().done()) {
        finish(*call);
      } else {
        ready_.complete_one(*call);
      }
      peers_.flush(ready_);
    }
    return moved;
  }

  void finish(operation& call) {
    pending_.remove(call);
    if (failure()) {
      call.failure = failure();
      // A background service's receives fail too, but no caller sees that.
      if (call.has_waiter || call.envelope.signature.collective()) revocation_.mark_reported();
    }
    call.body = {};
    call.scratch.release();
    for (auto& callback : call.callbacks) due_.push_back(std::move(callback));
    call.callbacks.clear();
    mark_done(call);
  }

  void mark_done(operation& call) {
    if (trace_) trace_->end(&call, call.failure.has_value());
    call.done.store(true, std::memory_order_release);
  }

  /// Revokes the group if a cause has been recorded. Returns whether it did.
  bool revoke_if_failed() {
    if (!revocation_.has_cause()) return false;
    revoke_now();
    return true;
  }

  [[gnu::noinline]] void revoke_now() {
    revocation_.revoke_with_recorded_cause();
    shut_down();
    revocation_.notify_listeners(due_);
  }

  void shut_down() {
    messages_.abandon();
    ready_.clear();
    while (!pending_.empty()) finish(pending_.oldest());
    for (peer_state* peer : peers_.all()) {
      if (peer->reachable()) revocation_.send_close(*peer);
    }
    revocation_.guard([&] { peers_.flush(ready_); });
  }

  transport_interface* transport_;
  peer_table peers_;
  failure_detector detector_;
  pending_operations pending_;
  ready_queue ready_;
  matcher messages_{*transport_, peers_, ready_, detector_};
  revocation_state revocation_{peers_};
  frame_dispatcher dispatcher_{peers_, messages_, detector_, pending_, revocation_};
  clock::time_point next_connection_poll_;
  std::vector<std::function<void()>> due_;
  std::shared_ptr<trace_buffer> trace_;  ///< Null unless the job is traced.
  std::uint64_t generation_ = 0;
};

}  // namespace gangway::detail
