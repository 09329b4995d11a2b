#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/deadlock.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/detail/failure/wait_cycle.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// What one member is waiting for.
struct wait_report {
  /// The call that it is in. Empty if there is none.
  std::string call;
  std::vector<int> awaited;
  /// Set if that is its only call in progress, and a thread waits for it.
  std::optional<blocked_call> blocked;

  static wait_report of(const operation& waiting, const peer_table& peers, bool is_only_call) {
    const message_envelope& envelope = waiting.envelope;
    wait_report made{describe(envelope.signature)};
    if (!envelope.signature.collective()) made.call += " with " + describe_tag(envelope.tag);
    if (envelope.signature.kind == call_kind::sendrecv && waiting.receive_tag != envelope.tag) {
      made.call += " out and " + describe_tag(waiting.receive_tag) + " in";
    }
    if (waiting.region != nullptr) made.awaited = waiting.region->absent();
    for (const peer_state* each : peers.all()) {
      bool needed = false;
      each->for_each_dependent([&](const operation& dependent) { needed |= &dependent == &waiting; });
      if (needed) made.awaited.push_back(each->rank);
    }
    std::ranges::sort(made.awaited);
    if (is_only_call && waiting.has_waiter) {
      made.blocked = {envelope.context, envelope.tag, envelope.signature.kind, waiting.receive_tag};
    }
    return made;
  }

  auto fields() { return std::tie(call, awaited, blocked); }

  std::string encode() const {
    wait_report sent = *this;
    sent.awaited.resize(std::min(awaited.size(), max_ranks_sent));
    return serialize(sent);
  }

  static wait_report decode(const_bytes body, int group_size) {
    auto report = deserialize<wait_report>(text_of(body));
    for (const int rank : report.awaited) {
      if (rank >= 0 && rank < group_size) continue;
      fail(errc::protocol, "protocol error: a wait report names rank {} in a group of {}", rank, group_size);
    }
    return report;
  }

  std::string awaited_text() const {
    if (awaited.empty()) return "anyone";
    const auto named = std::span{awaited}.first(std::min(awaited.size(), max_ranks_named));
    return fmt::format("rank{} {}{}", awaited.size() > 1 ? "s" : "", fmt::join(named, ", "),
                       named.size() < awaited.size() ? fmt::format(" and {} more", awaited.size() - named.size()) : "");
  }

  static constexpr std::size_t max_ranks_sent = 4096;
  static constexpr std::size_t max_ranks_named = 8;
};

/// Finds out why a call has timed out. The rank that the call waits for is often waiting too, so this follows the
/// chain: it asks each rank what it waits for, until it reaches one that is in no call (slow) or does not reply
/// (frozen).
class timeout_diagnosis {
 public:
  /// How long a live member may take to reply.
  static duration reply_timeout(duration heartbeat_timeout) {
    return std::clamp<duration>(heartbeat_timeout / 20, std::chrono::milliseconds{500}, std::chrono::seconds{5});
  }

  timeout_diagnosis(peer_table& peers, const operation& overdue, bool is_only_call, std::uint64_t number,
                    duration timeout)
      : peers_{peers},
        overdue_{overdue},
        number_{number},
        timeout_{timeout},
        ours_{wait_report::of(overdue, peers, is_only_call)} {
    query_peers(ours_.awaited);
  }

  const operation& subject() const { return overdue_; }
  clock::time_point expiry() const { return expiry_; }
  bool concluded(clock::time_point now) const { return unanswered_ == 0 || now >= expiry_; }

  void on_reply(int peer, const frame& head, const_bytes body) {
    const auto asked = replies_.find(peer);
    if (head.value != number_ || asked == replies_.end() || asked->second.state != peer_status::no_reply) return;
    asked->second.report = wait_report::decode(body, peers_.size());
    asked->second.state = asked->second.report.call.empty() ? peer_status::slow : peer_status::waiting;
    --unanswered_;
    query_peers(asked->second.report.awaited);
  }

  error to_error() const {
    std::vector<std::pair<peer_status, int>> worst_first;
    worst_first.reserve(replies_.size());
    for (const auto& [rank, each] : replies_) worst_first.emplace_back(each.state, rank);
    std::ranges::sort(worst_first);
    worst_first.resize(std::min(worst_first.size(), wait_report::max_ranks_named));

    std::string text = fmt::format("rank {}'s {} timed out after {:.3g} s waiting for {}", peers_.rank(), ours_.call,
                                   in_seconds(overdue_.timeout), ours_.awaited_text());
    for (const auto& [state, rank] : worst_first) text += fmt::format("; {}", describe_peer(rank));
    if (worst_first.empty()) return {errc::timed_out, text};
    const auto [state, rank] = worst_first.front();
    if (state == peer_status::waiting) {
      const auto report_of = [&](int each) -> const wait_report& {
        return each == peers_.rank() ? ours_ : replies_.at(each).report;
      };
      if (leads_to_deadlock(peers_.rank(), report_of)) text += deadlock_verdict;
      return {errc::timed_out, text};
    }
    return {state == peer_status::no_reply ? errc::peer_lost : errc::timed_out, text, rank};
  }

  /// A heartbeat for `peer`. It carries the envelope of a collective that waits for the peer, so that the peer can
  /// detect a mismatch.
  static frame heartbeat_for(const peer_state& peer, frame_kind kind = frame_kind::heartbeat) {
    frame heartbeat{.kind = kind};
    peer.for_each_dependent([&](const operation& waiting) {
      if (!heartbeat.envelope.signature.collective() && waiting.envelope.signature.collective()) {
        heartbeat.envelope = waiting.envelope;
      }
    });
    return heartbeat;
  }

 private:
  enum class peer_status { no_reply, not_joined, slow, waiting };

  struct peer_reply {
    peer_status state = peer_status::no_reply;
    wait_report report;
  };

  void query_peers(const std::vector<int>& ranks) {
    for (const int rank : ranks) {
      if (rank == peers_.rank() || !replies_.try_emplace(rank).second) continue;
      peer_state& peer = peers_.open(rank);
      if (!peer.opened) {
        replies_[rank].state = peer_status::not_joined;
        continue;
      }
      frame query = heartbeat_for(peer, frame_kind::wait_query);
      query.value = number_;
      peer.out.enqueue(query);
      ++unanswered_;
      expiry_ = clock::now() + timeout_;
    }
  }

  std::string describe_peer(int rank) const {
    const auto& [state, report] = replies_.at(rank);
    const std::string name = peers_.name_of(rank);
    if (state == peer_status::no_reply) return name + " does not answer, so it is frozen or unreachable";
    if (state == peer_status::not_joined) return name + " has not joined";
    if (state == peer_status::slow) return name + " is alive but slow: it has not made the call";
    return fmt::format("rank {} waits in {} for {}", rank, report.call, report.awaited_text());
  }

  peer_table& peers_;
  const operation& overdue_;
  std::uint64_t number_;
  duration timeout_;
  wait_report ours_;
  std::map<int, peer_reply> replies_;
  std::size_t unanswered_ = 0;
  clock::time_point expiry_ = clock::now();
};

}  // namespace gangway::detail
