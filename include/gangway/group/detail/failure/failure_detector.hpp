#pragma once

#include <algorithm>
#include <optional>

#include <gangway/core/detail/timeout_pause.hpp>
#include <gangway/group/detail/failure/timeout_diagnosis.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>

namespace gangway::detail {

/// The failure detector: sends heartbeats, and declares a peer lost if its connection closes or it stays silent for the
/// heartbeat timeout.
class failure_detector {
 public:
  failure_detector(peer_table& peers, duration heartbeat_timeout)
      : peers_{peers},
        timeout_{heartbeat_timeout},
        interval_{std::clamp<duration>(timeout_ / 20, std::chrono::milliseconds{1}, std::chrono::milliseconds{500})},
        blame_delay_{std::clamp<duration>(timeout_ / 50, std::chrono::milliseconds{200}, std::chrono::seconds{2})} {}

  /// Handles the end of a peer's stream. Returns the error if the group must be revoked now.
  std::optional<error> lose(peer_state& peer, std::string_view cause) {
    if (std::exchange(peer.gone, true) || peer.left) return std::nullopt;
    if (peer.optional_connection && !peer.heard && !peer.needed()) {
      peer.left = true;
      peer.blame_after = clock::now() + blame_delay_;
      next_ring_repair_ = clock::now();
      return std::nullopt;
    }
    error loss{errc::peer_lost, fmt::format("{} was lost: {}", peers_.name_of(peer.rank), cause), peer.rank};
    if (peer.heard) return loss;
    // This peer never connected, and may have exited because another rank failed. Delay blaming it, so that a
    // revocation that names the root cause can arrive.
    if (!delayed_loss_) delayed_loss_.emplace(std::move(loss), clock::now() + blame_delay_);
    return std::nullopt;
  }

  clock::time_point next_check() const {
    return std::min({next_heartbeat_, next_ring_repair_, delayed_loss_ ? delayed_loss_->second : next_heartbeat_});
  }

  /// Connects to the next member in the ring that has not left, so that a revocation still reaches everybody. This runs
  /// on a timer, because members usually leave together. Returns false if all others have left.
  bool repair_ring() {
    next_ring_repair_ = clock::time_point::max();
    for (; steps_to_next_ < peers_.size(); ++steps_to_next_) {
      peer_state& next = peers_.at((peers_.rank() + steps_to_next_) % peers_.size());
      if (next.left) continue;
      if (steps_to_next_ > 1 && !next.opened) peers_.open(next.rank).optional_connection = true;
      return true;
    }
    return peers_.size() == 1;
  }

  /// Sends the heartbeats that are due. Returns the error if a peer is found to be lost.
  std::optional<error> check(clock::time_point now, bool group_is_healthy) {
    if (!group_is_healthy) next_ring_repair_ = clock::time_point::max();
    if (delayed_loss_ && now >= delayed_loss_->second) return std::exchange(delayed_loss_, std::nullopt)->first;
    if (now < next_heartbeat_) return std::nullopt;
    // A timer this late shows that the process was stopped.
    if (now - next_heartbeat_ > std::chrono::milliseconds{500}) timeout_pause::restart_timeouts(now);
    next_heartbeat_ = now + interval_;
    std::optional<error> loss;
    for (peer_state* peer : peers_.all()) {
      // The stream may have ended before this generation used it.
      if (peer->link.loss && !loss) loss = lose(*peer, *peer->link.loss);
      if (!peer->reachable() || peer->left) continue;
      if (timeout_pause::is_active()) peer->missed_heartbeats = 0;
      // Count silence in our own heartbeats, not in time, so that a job that was suspended as a whole survives being
      // resumed.
      if (peer->missed_heartbeats++ >= timeout_ / interval_) {
        peer->heard = true;
        const std::string cause =
            fmt::format("it has been silent for {:.3g} s, so it is frozen or unreachable", in_seconds(timeout_));
        // Even if the peer comes back, the stream may be dead, or minutes from its next retransmission.
        // After a failure, though, silence may only mean that the peer is between two groups.
        if (group_is_healthy) peers_.endpoint().record_loss(peer->link, cause);
        loss = lose(*peer, cause);
      }
    }
    if (group_is_healthy) queue_heartbeats();
    return loss;
  }

  /// Sends heartbeats during long local work, when no timer runs. Nothing is received then, so no peer is declared
  /// lost.
  void send_heartbeats(ready_queue& ready) {
    const auto now = clock::now();
    if (now < std::max(next_heartbeat_, next_forced_heartbeat_)) return;
    next_forced_heartbeat_ = now + interval_;
    queue_heartbeats();
    peers_.flush(ready);
  }

 private:
  void queue_heartbeats() {
    for (peer_state* peer : peers_.all()) {
      if (peer->reachable() && !peer->left && peer->out.empty()) {
        peer->out.enqueue(timeout_diagnosis::heartbeat_for(*peer));
      }
    }
  }

  peer_table& peers_;
  duration timeout_;
  duration interval_;
  duration blame_delay_;
  clock::time_point next_heartbeat_ = clock::now() + interval_;
  clock::time_point next_forced_heartbeat_;
  clock::time_point next_ring_repair_ = clock::time_point::max();
  int steps_to_next_ = 1;
  std::optional<std::pair<error, clock::time_point>> delayed_loss_;
};

}  // namespace gangway::detail
