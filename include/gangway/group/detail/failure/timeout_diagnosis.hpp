#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/p2p/peer.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// What one member is waiting for.
struct wait_report {
  /// Empty if it is in no call.
  std::string call;
  std::vector<int> awaited;

  static wait_report of(const operation& waiting, const link_table& links) {
    const envelope& about = waiting.about;
    wait_report made{describe(about.call)};
    if (!about.call.collective()) made.call += fmt::format(" with tag {}", static_cast<int>(about.tag));
    if (waiting.place != nullptr) made.awaited = waiting.place->absent();
    for (const link* each : links.all()) {
      bool needed = false;
      each->for_each_dependent([&](const operation& dependent) { needed |= &dependent == &waiting; });
      if (needed) made.awaited.push_back(each->peer);
    }
    std::ranges::sort(made.awaited);
    return made;
  }

  std::string encode() const {
    wire_writer out;
    out.put(call);
    for (const int rank : std::span{awaited}.first(std::min(awaited.size(), most_sent))) out.put(rank);
    return out.bytes();
  }

  static wait_report decode(const_bytes body, int group_size) {
    wire_reader in{text_of(body)};
    wait_report made{std::string{in.take_text()}};
    while (!in.empty()) {
      made.awaited.push_back(in.take<int>());
      if (made.awaited.back() < 0 || made.awaited.back() >= group_size) fail(errc::protocol, "a report on no rank");
    }
    return made;
  }

  std::string awaited_text() const {
    if (awaited.empty()) return "anyone";
    const auto named = std::span{awaited}.first(std::min(awaited.size(), most_named));
    return fmt::format("rank{} {}{}", awaited.size() > 1 ? "s" : "", fmt::join(named, ", "),
                       named.size() < awaited.size() ? fmt::format(" and {} more", awaited.size() - named.size()) : "");
  }

  static constexpr std::size_t most_sent = 4096;
  static constexpr std::size_t most_named = 8;
};

/// Finds out why a call has passed its deadline. The rank that it waits for is often waiting too, so this asks each in
/// turn what it waits for, until it comes to one that is in no call (slow) or does not answer (frozen).
class inquiry {
 public:
  /// How long a live member may take to answer.
  static duration time_to_answer(duration heartbeat_timeout) {
    return std::clamp<duration>(heartbeat_timeout / 20, std::chrono::milliseconds{500}, std::chrono::seconds{5});
  }

  inquiry(link_table& links, const operation& overdue, std::uint64_t number, duration timeout)
      : links_{links}, overdue_{overdue}, number_{number}, timeout_{timeout}, ours_{wait_report::of(overdue, links)} {
    ask(ours_.awaited);
  }

  const operation& subject() const { return overdue_; }
  clock::time_point expiry() const { return expiry_; }
  bool concluded(clock::time_point now) const { return unanswered_ == 0 || now >= expiry_; }

  void take_report(int peer, const frame& head, const_bytes body) {
    const auto asked = witnesses_.find(peer);
    if (head.value != number_ || asked == witnesses_.end() || asked->second.state != standing::silent) return;
    asked->second.report = wait_report::decode(body, links_.size());
    asked->second.state = asked->second.report.call.empty() ? standing::slow : standing::waiting;
    --unanswered_;
    ask(asked->second.report.awaited);
  }

  error verdict() const {
    std::vector<std::pair<standing, int>> worst_first;
    worst_first.reserve(witnesses_.size());
    for (const auto& [rank, each] : witnesses_) worst_first.emplace_back(each.state, rank);
    std::ranges::sort(worst_first);
    worst_first.resize(std::min(worst_first.size(), wait_report::most_named));

    std::string text = fmt::format("rank {}'s {} timed out after {:.3g} s waiting for {}", links_.rank(), ours_.call,
                                   in_seconds(overdue_.timeout), ours_.awaited_text());
    for (const auto& [state, rank] : worst_first) text += fmt::format("; {}", finding(rank));
    if (worst_first.empty()) return {errc::timed_out, text};
    const auto [state, rank] = worst_first.front();
    if (state == standing::waiting) return {errc::timed_out, text};
    return {state == standing::silent ? errc::peer_lost : errc::timed_out, text, rank};
  }

  /// A heartbeat for `peer`. It names a collective that waits for the peer, which can then check it against its own.
  static frame beat_for(const link& peer, frame_kind kind = frame_kind::heartbeat) {
    frame beat{.kind = kind};
    peer.for_each_dependent([&](const operation& waiting) {
      if (!beat.about.call.collective() && waiting.about.call.collective()) beat.about = waiting.about;
    });
    return beat;
  }

 private:
  enum class standing { silent, absent, slow, waiting };

  struct witness {
    standing state = standing::silent;
    wait_report report;
  };

  void ask(const std::vector<int>& ranks) {
    for (const int rank : ranks) {
      if (rank == links_.rank() || !witnesses_.try_emplace(rank).second) continue;
      link& peer = links_.open(rank);
      if (!peer.opened) {
        witnesses_[rank].state = standing::absent;
        continue;
      }
      frame question = beat_for(peer, frame_kind::inquiry);
      question.value = number_;
      peer.out.post(question);
      ++unanswered_;
      expiry_ = clock::now() + timeout_;
    }
  }

  std::string finding(int rank) const {
    const auto& [state, report] = witnesses_.at(rank);
    const std::string name = links_.name_of(rank);
    if (state == standing::silent) return name + " does not answer, so it is frozen or cut off";
    if (state == standing::absent) return name + " has not joined";
    if (state == standing::slow) return name + " is alive but slow: it has not made the call";
    return fmt::format("rank {} waits in {} for {}", rank, report.call, report.awaited_text());
  }

  link_table& links_;
  const operation& overdue_;
  std::uint64_t number_;
  duration timeout_;
  wait_report ours_;
  std::map<int, witness> witnesses_;
  std::size_t unanswered_ = 0;
  clock::time_point expiry_ = clock::now();
};

}  // namespace gangway::detail
