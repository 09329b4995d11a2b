#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>

namespace gangway::detail {

/// The body of a revocation frame: why the group failed, and which member detected it.
struct revocation_notice {
  error cause;
  int reporter_rank;

  std::string encode() const {
    const std::string message{std::string_view{cause.what()}.substr(0, 8192)};
    return serialize(wire_form{reporter_rank, cause.code(), cause.rank(), message});
  }

  static revocation_notice decode(const_bytes body) {
    const auto sent = deserialize<wire_form>(text_of(body));
    return {{sent.code, sent.message, sent.blamed_rank}, sent.reporter_rank};
  }

  struct wire_form {
    int reporter_rank = 0;
    errc code{};
    std::optional<int> blamed_rank;
    std::string message;

    auto fields() { return std::tie(reporter_rank, code, blamed_rank, message); }
  };
};

/// Tracks whether this member has left its group or the group is revoked, and which peers have yet to be told.
///
/// A revocation is forwarded to every connected peer within the stream, so it arrives before that stream closes. Each
/// member is connected to its neighbors in a ring from the start, so a revocation reaches everybody.
class revocation_state {
 public:
  explicit revocation_state(peer_table& peers) : peers_{peers} {}

  bool healthy() const { return !failure_ && !recorded_; }
  /// Why no more calls can be made: a revocation, or this member's leaving.
  const std::optional<error>& failure() const { return failure_; }
  const std::optional<revocation_notice>& revoked() const { return revoked_; }

  /// Records the first cause. The revocation itself is deferred to `revoke_with_recorded_cause`, because the transport
  /// or an operation may be in the middle of a step.
  [[gnu::noinline]] void record_cause(const revocation_notice& notice) {
    if (healthy()) recorded_ = notice;
    const bool counts = recorded_ ? recorded_->cause.code() == errc::mismatch : !revoked_;
    if (counts && notice.cause.code() == errc::mismatch && !unreported_mismatch_) unreported_mismatch_ = notice.cause;
  }
  [[gnu::noinline]] void record_cause(const error& cause) { record_cause({cause, peers_.rank()}); }
  bool has_cause() const { return recorded_.has_value(); }

  /// Runs `step`, and records any exception as the cause.
  template <class Step>
  void guard(Step&& step) {
    try {
      step();
    } catch (...) {
      record_exception();
    }
  }

  void revoke_with_recorded_cause() {
    revoked_ = std::exchange(recorded_, std::nullopt);
    failure_ = revoked_->cause;
  }
  void mark_reported() {
    if (revoked_) unreported_mismatch_.reset();
  }
  /// A mismatch that revoked the group after this member's last call, or that showed while it was leaving.
  std::optional<error> take_unreported_mismatch() { return std::exchange(unreported_mismatch_, std::nullopt); }
  void leave() { failure_.emplace(errc::revoked, "this member has left the group"); }
  void replace_failure(const error& cause) { failure_ = cause; }

  /// Queues the close frame: a revocation if the group is revoked, and otherwise a leave.
  [[gnu::noinline]] void send_close(peer_state& to) const {
    if (!revoked_) return to.out.enqueue({.kind = frame_kind::leave});
    to.out.enqueue({.kind = frame_kind::revocation}, bytes_of(revoked_->encode()));
  }

  /// Whether the close frame has been passed to the transport for every peer that may need it.
  bool all_notified() const {
    return std::ranges::all_of(peers_.all(),
                               [&](const peer_state* peer) { return !needs_close_frame(*peer) || peer->out.empty(); });
  }

  /// Whether the streams can close without a peer mistaking that for a crash, or losing bytes to a connection reset.
  bool can_close() const {
    return std::ranges::none_of(peers_.all(), [&](const peer_state* peer) {
      return needs_close_frame(*peer) && (!peer->left || (revoked_ && !peer->out.empty()));
    });
  }

  void add_listener(std::uint32_t context, std::function<void(const error&)> callback) {
    listeners_.emplace(context, std::move(callback));
  }
  void remove_listeners(std::uint32_t context) { listeners_.erase(context); }

  /// After a revocation, queues each listener's callback in `due`, once.
  void notify_listeners(std::vector<std::function<void()>>& due) {
    if (!revoked_) return;
    for (auto& listener : std::exchange(listeners_, {})) {
      due.emplace_back([notify = std::move(listener.second), cause = *failure_] { notify(cause); });
    }
  }

 private:
  [[gnu::noinline]] void record_exception() {
    const int rank = peers_.rank();
    try {
      throw;
    } catch (const error& cause) {
      record_cause(cause);
    } catch (const std::exception& cause) {
      record_cause(
          error{errc::job_failed, fmt::format("a call on rank {} threw an exception: {}", rank, cause.what()), rank});
    } catch (...) {
      record_cause(
          error{errc::job_failed, fmt::format("rank {}'s reduction threw an exception of unknown type", rank), rank});
    }
  }

  bool needs_close_frame(const peer_state& peer) const {
    if (!revoked_) return peer.reachable();
    const bool culprit = failure_->code() == errc::peer_lost && failure_->rank() == peer.rank;
    return peer.reachable() && peer.heard && !culprit;
  }

  peer_table& peers_;
  std::optional<revocation_notice> recorded_, revoked_;
  std::optional<error> failure_, unreported_mismatch_;
  std::multimap<std::uint32_t, std::function<void(const error&)>> listeners_;
};

}  // namespace gangway::detail
