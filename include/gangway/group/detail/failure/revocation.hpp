#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/p2p/peer.hpp>

namespace gangway::detail {

/// Why a group broke, and which member found out.
struct revocation_notice {
  error cause;
  int witness;

  std::string encode() const {
    const auto message = std::string_view{cause.what()}.substr(0, 8192);
    return wire_writer{}.put(witness).put(cause.code()).put(cause.rank().value_or(-1)).put(message).bytes();
  }

  static revocation_notice decode(const_bytes body) {
    wire_reader in{text_of(body)};
    const auto witness = in.take<int>();
    const auto code = in.take<errc>();
    const auto rank = in.take<int>();
    return {{code, std::string{in.take_text()}, rank < 0 ? std::nullopt : std::optional{rank}}, witness};
  }
};

/// Whether and why a member's stay in its group has ended, and who has yet to be told.
///
/// A revocation is passed on to every linked peer, in the stream, so it reaches them before that stream ends. Links to
/// neighbours in a ring and a tree exist from the start, so it reaches everybody.
class ending {
 public:
  explicit ending(link_table& links) : links_{links} {}

  bool healthy() const { return !failure_ && !noted_; }
  /// Why no call can be made any more: a revocation, or this member's leaving.
  const std::optional<error>& failure() const { return failure_; }
  const std::optional<revocation_notice>& revoked() const { return revoked_; }

  /// Keeps the first cause until `revoke_as_noted`, since the transport or an operation may be in mid-step.
  [[gnu::noinline]] void note(const revocation_notice& notice) {
    if (healthy()) noted_ = notice;
  }
  [[gnu::noinline]] void note(const error& cause) { note({cause, links_.rank()}); }
  bool has_note() const { return noted_.has_value(); }

  /// Notes whatever `step` throws.
  template <class Step>
  void guard(Step&& step) {
    try {
      step();
    } catch (...) {
      note_exception();
    }
  }

  void revoke_as_noted() {
    revoked_ = std::exchange(noted_, std::nullopt);
    failure_ = revoked_->cause;
  }
  void leave() { failure_.emplace(errc::revoked, "this member has left the group"); }

  [[gnu::noinline]] void say_last_word(link& to) const {
    if (!revoked_) return to.out.post({.kind = frame_kind::leave});
    to.out.post({.kind = frame_kind::revocation}, bytes_of(revoked_->encode()));
  }

  /// Whether the last word has been handed to the transport, for all who could need it.
  bool told_everyone() const {
    return std::ranges::all_of(links_.all(),
                               [&](const link* peer) { return !owed_notice(*peer) || peer->out.empty(); });
  }

  /// Whether the streams can close with nobody mistaking that for a death, or losing bytes to a reset.
  bool parted_from_everyone() const {
    return std::ranges::none_of(links_.all(), [&](const link* peer) {
      return owed_notice(*peer) && (!peer->parted || (revoked_ && !peer->out.empty()));
    });
  }

  void add_listener(std::uint32_t context, std::function<void(const error&)> callback) {
    listeners_.emplace(context, std::move(callback));
  }
  void remove_listeners(std::uint32_t context) { listeners_.erase(context); }

  /// After a revocation, makes each listener's call due, once.
  void notify_listeners(std::vector<std::function<void()>>& due) {
    if (!revoked_) return;
    for (auto& listener : std::exchange(listeners_, {})) {
      due.emplace_back([notify = std::move(listener.second), cause = *failure_] { notify(cause); });
    }
  }

 private:
  [[gnu::noinline]] void note_exception() {
    const int rank = links_.rank();
    try {
      throw;
    } catch (const error& cause) {
      note(cause);
    } catch (const std::exception& cause) {
      note(error{errc::job_failed, fmt::format("rank {} failed in a call: {}", rank, cause.what()), rank});
    } catch (...) {
      note(error{errc::job_failed, fmt::format("rank {}'s reduction threw", rank), rank});
    }
  }

  bool owed_notice(const link& peer) const {
    if (!revoked_) return peer.reachable();
    const bool culprit = failure_->code() == errc::peer_lost && failure_->rank() == peer.peer;
    return peer.reachable() && peer.heard && !culprit;
  }

  link_table& links_;
  std::optional<revocation_notice> noted_, revoked_;
  std::optional<error> failure_;
  std::multimap<std::uint32_t, std::function<void(const error&)>> listeners_;
};

}  // namespace gangway::detail
