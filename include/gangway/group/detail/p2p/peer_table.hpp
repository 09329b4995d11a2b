#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/detail/fifo.hpp>
#include <gangway/group/detail/p2p/frame_reader.hpp>
#include <gangway/group/detail/p2p/posted_receive.hpp>
#include <gangway/group/detail/p2p/send_queue.hpp>

namespace gangway::detail {

/// An eager message or RTS that arrived before its receive was posted.
struct unexpected_message {
  frame head;
  std::vector<std::byte> body;
  std::uint64_t sequence = 0;
};

/// A large message whose RTS awaits the receiver's CTS or FIN.
struct pending_rts {
  std::uint64_t number;
  const_bytes message;
  operation* owner;
};

/// This member's state for one peer that it communicates with.
struct peer_state {
  peer_state(transport_interface& transport, int peer_rank) : rank{peer_rank}, out{transport, peer_rank} {}

  int rank;
  send_queue out;
  frame_reader in;

  /// Either end has asked for the stream. A peer in use can lack a stream only while the group forms.
  bool opened = false;
  /// Something has been received from the peer.
  bool heard = false;
  /// The peer has left, acknowledged our leaving, or knows of the revocation, so it needs nothing more from us.
  bool left = false;
  /// The connection was opened only to repair the ring or to be woken. If nobody answers it, the peer is taken to have
  /// left.
  bool optional_connection = false;
  /// Do not blame the peer before this time: it may have exited because another rank failed, and that revocation may
  /// still arrive.
  clock::time_point blame_after;
  /// The peer's stream has ended, or contained an invalid frame.
  bool gone = false;
  /// The number of heartbeat intervals since the peer was last heard from.
  int missed_heartbeats = 0;

  /// Receives that await a message, data frames and a fetch, respectively.
  fifo<posted_receive> posted;
  fifo<posted_receive> streaming;
  fifo<posted_receive> fetching;
  fifo<unexpected_message> unexpected_messages;
  fifo<unexpected_message> unexpected_collectives;
  fifo<pending_rts> pending_sends;

  /// Flow control of eager messages: bytes sent and not yet credited, and bytes received and not yet credited.
  std::size_t unacked_bytes = 0;
  std::size_t credit_due = 0;
  /// Sends that wait until `unacked_bytes` falls within the window.
  std::vector<operation*> throttled;

  bool reachable() const { return opened && !gone; }

  fifo<unexpected_message>& unexpected_queue(const message_envelope& envelope) {
    return envelope.signature.collective() ? unexpected_collectives : unexpected_messages;
  }

  /// Visits each operation that cannot finish without this peer.
  void for_each_dependent(const std::function<void(const operation&)>& visit) const {
    for (const auto* receives : {&posted, &streaming, &fetching}) {
      for (const posted_receive& receive : *receives) visit(*receive.owner);
    }
    for (const pending_rts& send : pending_sends) visit(*send.owner);
    for (const operation* sender : throttled) visit(*sender);
    out.for_each_owner(visit);
  }

  bool needed() const {
    bool any = unacked_bytes > 0;
    for_each_dependent([&](const operation& /*waiting*/) { any = true; });
    return any;
  }
};

/// One member's peers by world rank: their addresses, and their state, which is created on first use.
class peer_table {
 public:
  peer_table(transport_interface& transport, int rank, int size) : transport_{transport}, rank_{rank}, by_rank_(size) {}

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(by_rank_.size()); }
  const std::vector<peer_state*>& all() const { return all_; }

  void set_address(int peer, std::string address, std::string description) {
    if (directory_.empty()) directory_.resize(by_rank_.size());
    directory_[peer] = {std::move(address), std::move(description)};
  }

  /// Names a peer for messages, such as "rank 3 (pid 512 on node7)".
  std::string name_of(int peer) const {
    if (!has_address(peer) || directory_[peer].description.empty()) return fmt::format("rank {}", peer);
    return fmt::format("rank {} ({})", peer, directory_[peer].description);
  }

  error peer_left_error(int peer, const operation& waiting) const {
    return {errc::peer_lost,
            fmt::format("{} has left the group, but rank {} needs it for {}", name_of(peer), rank_,
                        describe(waiting.envelope.signature)),
            peer};
  }

  peer_state& at(int peer) { return by_rank_[peer] ? *by_rank_[peer] : add(peer); }

  /// Returns the peer's state, and starts to connect if that is needed and its address is known.
  peer_state& open(int peer) {
    peer_state& found = at(peer);
    if (!found.opened && peer != rank_ && has_address(peer)) {
      transport_.connect(peer, directory_[peer].address);
      mark_opened(found);
    }
    return found;
  }

  /// Both ends send a heartbeat first. Having heard it, each knows that the other will send a close frame before it
  /// exits.
  static void mark_opened(peer_state& peer) {
    peer.opened = true;
    peer.out.enqueue({.kind = frame_kind::heartbeat});
  }

  /// Whether a stream that this member has asked for, or is waiting on, has yet to open.
  bool any_opening() const {
    return std::ranges::any_of(all_, [](const peer_state* peer) {
      return !peer->heard && !peer->gone && (peer->opened || !peer->posted.empty());
    });
  }

  /// Makes sure that the next flush sends something to every connected peer.
  void queue_heartbeats() {
    for (peer_state* peer : all_) {
      if (peer->reachable() && !peer->left && peer->out.empty()) peer->out.enqueue({.kind = frame_kind::heartbeat});
    }
  }

  bool flush(ready_queue& ready) {
    bool moved = false;
    for (peer_state* each : all_) {
      if (!each->out.empty() && each->reachable()) moved |= each->out.flush(ready);
    }
    return moved;
  }

 private:
  struct peer_info {
    std::string address, description;
  };

  [[gnu::noinline]] peer_state& add(int peer) {
    by_rank_[peer] = std::make_unique<peer_state>(transport_, peer);
    return *all_.emplace_back(by_rank_[peer].get());
  }

  bool has_address(int peer) const { return !directory_.empty() && !directory_[peer].address.empty(); }

  transport_interface& transport_;
  int rank_;
  std::vector<std::unique_ptr<peer_state>> by_rank_;
  std::vector<peer_state*> all_;
  std::vector<peer_info> directory_;
};

}  // namespace gangway::detail
