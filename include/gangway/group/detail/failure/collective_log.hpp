#pragma once

#include <array>
#include <map>

#include <gangway/core/error.hpp>
#include <gangway/group/detail/p2p/frame.hpp>

namespace gangway::detail {

/// Numbers each group's collectives, and remembers the last few, to hold what peers say they called against them.
class call_log {
 public:
  explicit call_log(int rank) : rank_{rank} {}

  /// Gives a collective its number.
  void record(envelope& about) {
    history& group = groups_[about.context];
    about.tag = group.next++;
    // Field by field, since one wide load would stall on the narrow stores that have just made it.
    envelope& kept = group.recent[about.tag % group.recent.size()];
    kept.context = about.context;
    kept.tag = about.tag;
    kept.call = about.call;
  }

  void forget(std::uint32_t context) { groups_.erase(context); }

  /// Throws if this member has made the same-numbered call differently.
  void check(int peer, const envelope& theirs) const {
    if (!theirs.call.collective()) return;
    const auto group = groups_.find(theirs.context);
    if (group == groups_.end()) return;
    const envelope& ours = group->second.recent[theirs.tag % group->second.recent.size()];
    if (ours.matches(theirs)) compare(ours, peer, theirs);
  }

  void compare(const envelope& ours, int peer, const envelope& theirs) const {
    if (ours.call == theirs.call) return;
    const std::string our_call = describe(ours.call);
    const std::string their_call = describe(theirs.call);
    throw error{errc::mismatch,
                fmt::format("members disagree on collective {}: rank {} called {}, but rank {} called {}", ours.tag,
                            rank_, our_call, peer, our_call == their_call ? "it with other counts" : their_call),
                peer};
  }

 private:
  struct history {
    std::uint32_t next = 0;
    std::array<envelope, 64> recent{};
  };

  int rank_;
  std::map<std::uint32_t, history> groups_;
};

}  // namespace gangway::detail
