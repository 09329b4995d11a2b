#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/fifo.hpp>
#include <gangway/group/detail/endpoint/endpoint.hpp>
#include <gangway/group/detail/p2p/posted_receive.hpp>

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

/// One generation's state for a peer that this member communicates with.
struct peer_state {
  peer_state(int peer_rank, peer_link& stream) : rank{peer_rank}, link{stream}, out{stream.out} {}

  int rank;
  peer_link& link;
  send_queue& out;

  /// This member has sent its `open` frame. A peer in use can lack a stream only while the group forms.
  bool opened = false;
  /// Something has been received from the peer.
  bool heard = false;
  /// The peer has left, acknowledged our leaving, or knows of the revocation, so it needs nothing more from us.
  bool left = false;
  /// The connection was opened only to repair the ring or to be woken. If nobody answers it, the peer
  /// is taken to have left.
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

/// One generation's peers by world rank. A peer's state is created on first use.
class peer_table {
 public:
  peer_table(endpoint_use use, int rank, std::uint64_t generation)
      : endpoint_{std::move(use.endpoint)},
        rank_{rank},
        generation_{generation},
        numbers_{std::move(use.numbers)},
        ranks_by_number_(numbers_.size()),
        by_rank_(numbers_.size()) {
    std::iota(ranks_by_number_.begin(), ranks_by_number_.end(), 0);
    std::ranges::sort(ranks_by_number_, {}, [&](int each) { return numbers_[each]; });
    endpoint_->begin_generation([&](int number) { return rank_of(number).has_value(); });
  }

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(by_rank_.size()); }
  std::uint64_t generation() const { return generation_; }
  const std::vector<peer_state*>& all() const { return all_; }
  detail::endpoint& endpoint() const { return *endpoint_; }

  /// Gives up the endpoint. No peer may be used afterwards.
  void release() {
    all_.clear();
    endpoint_.reset();
  }

  /// Null if the link's peer is no member of this generation.
  peer_state* at(const peer_link& link) {
    const std::optional<int> peer = rank_of(link.number);
    return peer ? &at(*peer) : nullptr;
  }

  /// Names a peer for messages, such as "rank 3 (pid 512 on node7)".
  std::string name_of(int peer) const {
    const directory_entry& entry = entry_of(peer);
    if (entry.pid == 0) return fmt::format("rank {}", peer);
    return fmt::format("rank {} (pid {} on {})", peer, entry.pid, entry.host);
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
    if (!found.opened && peer != rank_) connect(found);
    return found;
  }

  /// Both ends send an `open` frame first. Having heard it, each knows that the other will send a close frame before it
  /// exits.
  void mark_opened(peer_state& peer) const {
    peer.opened = peer.link.is_requested = true;
    peer.out.enqueue({.kind = frame_kind::open, .value = generation_});
  }

  /// A ring of streams carries a revocation to everybody, even if the member that it is about has died.
  void open_ring() {
    open((rank_ + 1) % size());
    open((rank_ + size() - 1) % size());
  }

  /// Whether a stream that this member has asked for, or is waiting on, has yet to open.
  bool any_opening() const {
    return std::ranges::any_of(all_, [](const peer_state* peer) {
      return !peer->heard && !peer->gone && (peer->opened || !peer->posted.empty());
    });
  }

  bool flush(ready_queue& ready) {
    bool moved = false;
    for (peer_state* each : all_) {
      if (!each->out.empty() && each->reachable()) moved |= each->out.flush(ready);
    }
    return moved;
  }

 private:
  std::optional<int> rank_of(int number) const {
    const auto found = std::ranges::lower_bound(ranks_by_number_, number, {}, [&](int each) { return numbers_[each]; });
    return found != ranks_by_number_.end() && numbers_[*found] == number ? std::optional{*found} : std::nullopt;
  }

  const directory_entry& entry_of(int peer) const { return endpoint_->directory()[numbers_[peer]]; }

  [[gnu::noinline]] peer_state& add(int peer) {
    by_rank_[peer] = std::make_unique<peer_state>(peer, endpoint_->link(numbers_[peer]));
    by_rank_[peer]->link.current = by_rank_[peer].get();
    return *all_.emplace_back(by_rank_[peer].get());
  }

  [[gnu::noinline]] void connect(peer_state& peer) {
    if (!peer.link.is_requested) {
      const std::string& address = entry_of(peer.rank).address;
      if (address.empty()) return;
      endpoint_->transport().connect(peer.link.number, address);
    }
    mark_opened(peer);
  }

  std::shared_ptr<detail::endpoint> endpoint_;
  int rank_;
  std::uint64_t generation_;
  std::vector<int> numbers_;          ///< By rank.
  std::vector<int> ranks_by_number_;  ///< Sorted by their peer numbers.
  std::vector<std::unique_ptr<peer_state>> by_rank_;
  std::vector<peer_state*> all_;
};

}  // namespace gangway::detail
