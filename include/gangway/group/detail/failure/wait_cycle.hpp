// Proves a deadlock from what the members wait for. A cycle of waits is no proof by itself, since both ends of a slow
// transfer wait for each other too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/received.hpp>

namespace gangway::detail {

/// A call that a member is blocked in.
struct blocked_call {
  std::uint32_t context = 0;
  std::uint32_t tag = 0;  ///< The user's tag, or a collective's sequence number.
  call_kind kind = call_kind::none;
  std::uint32_t receive_tag = tag;  ///< Differs only in a sendrecv.

  /// Whether the two calls may be exchanging data.
  bool may_serve(const blocked_call& other) const {
    if (context != other.context) return false;
    if (kind >= call_kind::join || other.kind >= call_kind::join) return kind == other.kind && tag == other.tag;
    return may_send_to(other) || other.may_send_to(*this);
  }

  bool may_send_to(const blocked_call& other) const {
    return call_signature{kind}.sends() && call_signature{other.kind}.receives() && tag_accepts(other.receive_tag, tag);
  }

  auto fields() { return std::tie(context, tag, kind, receive_tag); }
};

/// Follows the waits from `rank` until they come round. That is a deadlock if, somewhere in the cycle, a member waits
/// for one whose call cannot serve its own. `report_of(rank)` gives a member's `blocked` call and its `awaited` ranks.
template <class ReportOf>
bool leads_to_deadlock(int rank, ReportOf report_of) {
  std::vector<int> path;
  std::ptrdiff_t last_unserved = -1;  // The position in `path` of the last member with such a wait.
  while (std::ranges::find(path, rank) == path.end()) {
    const auto& own = report_of(rank);
    if (!own.blocked || own.awaited.empty()) return false;
    const auto unserved = std::ranges::find_if(own.awaited, [&](int each) {
      const auto& theirs = report_of(each);
      return theirs.blocked && !theirs.blocked->may_serve(*own.blocked);
    });
    if (unserved != own.awaited.end()) last_unserved = std::ssize(path);
    path.push_back(rank);
    rank = unserved != own.awaited.end() ? *unserved : own.awaited.front();
  }
  return last_unserved >= std::ranges::find(path, rank) - path.begin();
}

}  // namespace gangway::detail
