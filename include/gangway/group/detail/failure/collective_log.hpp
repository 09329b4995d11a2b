#pragma once

#include <array>
#include <map>
#include <optional>

#include <gangway/core/error.hpp>
#include <gangway/group/detail/p2p/frame.hpp>

namespace gangway::detail {

/// Numbers each group's collectives and remembers the last few, to detect that a peer made a different call under the
/// same number.
class collective_log {
 public:
  explicit collective_log(int rank) : rank_{rank} {}

  /// Assigns a collective its sequence number, as the envelope's tag.
  void record(message_envelope& envelope) {
    history& group = groups_[envelope.context];
    envelope.tag = group.next++;
    // Copy field by field: one wide load would stall on the narrow stores that have just written the envelope.
    message_envelope& kept = group.recent[envelope.tag % group.recent.size()];
    kept.context = envelope.context;
    kept.tag = envelope.tag;
    kept.signature = envelope.signature;
  }

  /// The last few destroyed groups are kept, because a peer's message for their last call may still be on its way.
  void forget(std::uint32_t context) {
    std::optional<std::uint32_t>& oldest = destroyed_[destroyed_count_++ % destroyed_.size()];
    if (oldest) groups_.erase(*oldest);
    oldest = context;
  }

  /// Throws if this member's collective with the same number differs from the peer's.
  void check(int peer, const message_envelope& theirs) const {
    if (!theirs.signature.collective()) return;
    const auto group = groups_.find(theirs.context);
    if (group == groups_.end()) return;
    const message_envelope& ours = group->second.recent[theirs.tag % group->second.recent.size()];
    if (ours.matches(theirs)) compare(ours, peer, theirs);
  }

  void compare(const message_envelope& ours, int peer, const message_envelope& theirs) const {
    if (ours.signature == theirs.signature) return;
    const std::string our_call = describe(ours.signature);
    const std::string their_call = describe(theirs.signature);
    throw error{errc::mismatch,
                fmt::format("members disagree on collective {}: rank {} called {}, but rank {} called {}", ours.tag,
                            rank_, our_call, peer, our_call == their_call ? "it with other counts" : their_call),
                peer};
  }

 private:
  struct history {
    std::uint32_t next = 0;
    std::array<message_envelope, 64> recent{};
  };

  int rank_;
  std::map<std::uint32_t, history> groups_;
  std::array<std::optional<std::uint32_t>, 16> destroyed_;
  std::size_t destroyed_count_ = 0;
};

}  // namespace gangway::detail
