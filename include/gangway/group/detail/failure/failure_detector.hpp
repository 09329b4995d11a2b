#pragma once

#include <algorithm>
#include <optional>

#include <gangway/group/detail/failure/timeout_diagnosis.hpp>
#include <gangway/group/detail/p2p/peer.hpp>

namespace gangway::detail {

/// Keeps an eye on peers: sends heartbeats, and decides who is lost.
class watch {
 public:
  watch(link_table& links, duration heartbeat_timeout)
      : links_{links},
        timeout_{heartbeat_timeout},
        interval_{std::clamp<duration>(timeout_ / 20, std::chrono::milliseconds{1}, std::chrono::milliseconds{500})},
        time_for_news_{std::clamp<duration>(timeout_ / 50, std::chrono::milliseconds{200}, std::chrono::seconds{2})} {}

  /// The stream from a peer has ended. Gives the error, if that breaks the group.
  std::optional<error> lose(link& peer, std::string_view cause) {
    if (std::exchange(peer.gone, true) || peer.parted) return std::nullopt;
    if (peer.stopgap && !peer.heard && !peer.needed()) {
      peer.parted = true;
      peer.blamed_from = clock::now() + time_for_news_;
      next_mending_ = clock::now();
      return std::nullopt;
    }
    error loss{errc::peer_lost, fmt::format("{} was lost: {}", links_.name_of(peer.peer), cause), peer.peer};
    if (peer.heard) return loss;
    // A peer that never knew us may have gone over somebody else's death. Let that news come first.
    if (!suspicion_) suspicion_.emplace(std::move(loss), clock::now() + time_for_news_);
    return std::nullopt;
  }

  clock::time_point next_check() const {
    return std::min({next_beat_, next_mending_, suspicion_ ? suspicion_->second : next_beat_});
  }

  /// Links to the next member round the ring that has not left, so that news of a failure still reaches everybody.
  /// It waits for a timer, since members mostly leave together. False if there is nobody left.
  bool mend_ring() {
    next_mending_ = clock::time_point::max();
    for (; steps_to_next_ < links_.size(); ++steps_to_next_) {
      link& next = links_.at((links_.rank() + steps_to_next_) % links_.size());
      if (next.parted) continue;
      if (steps_to_next_ > 1 && !next.opened) links_.open(next.peer).stopgap = true;
      return true;
    }
    return links_.size() == 1;
  }

  /// Does what is due. Gives the error, if a peer turns out to be lost.
  std::optional<error> check(clock::time_point now, bool still_beating) {
    if (!still_beating) next_mending_ = clock::time_point::max();
    if (suspicion_ && now >= suspicion_->second) return std::exchange(suspicion_, std::nullopt)->first;
    if (now < next_beat_) return std::nullopt;
    next_beat_ = now + interval_;
    std::optional<error> loss;
    for (link* peer : links_.all()) {
      if (!peer->reachable() || peer->parted) continue;
      // Silence is counted in our own beats, so that a job that was suspended as a whole carries on when resumed.
      if (peer->unanswered_beats++ >= timeout_ / interval_) {
        peer->heard = true;
        loss = lose(*peer, fmt::format("it has been silent for {:.3g} s, frozen or cut off", in_seconds(timeout_)));
      }
    }
    if (still_beating) beat();
    return loss;
  }

  /// Between the slices of long local work, during which no timer runs. Nothing is heard then, so nobody is judged.
  void show_life(agenda& ready) {
    const auto now = clock::now();
    if (now < std::max(next_beat_, next_sign_of_life_)) return;
    next_sign_of_life_ = now + interval_;
    beat();
    links_.flush(ready);
  }

 private:
  void beat() {
    for (link* peer : links_.all()) {
      if (peer->reachable() && !peer->parted && peer->out.empty()) peer->out.post(inquiry::beat_for(*peer));
    }
  }

  link_table& links_;
  duration timeout_;
  duration interval_;
  duration time_for_news_;
  clock::time_point next_beat_ = clock::now() + interval_;
  clock::time_point next_sign_of_life_;
  clock::time_point next_mending_ = clock::time_point::max();
  int steps_to_next_ = 1;
  std::optional<std::pair<error, clock::time_point>> suspicion_;
};

}  // namespace gangway::detail
