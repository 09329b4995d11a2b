#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/failure/collective_log.hpp>
#include <gangway/group/detail/failure/failure_detector.hpp>
#include <gangway/group/detail/p2p/message_fit.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>
#include <gangway/group/detail/p2p/rendezvous.hpp>
#include <gangway/group/detail/shm/shared_barrier.hpp>

namespace gangway::detail {

/// Sends messages, and matches incoming ones with posted receives, in order. Every problem is thrown as an `error`.
class matcher {
 public:
  matcher(transport_interface& transport, peer_table& peers, ready_queue& ready, failure_detector& detector)
      : peers_{peers},
        ready_{ready},
        detector_{detector},
        calls_{peers.rank()},
        rendezvous_{transport, peers, ready},
        barrier_{peers, ready, calls_},
        shares_memory_{transport.shares_memory()} {}

  collective_log& calls() { return calls_; }
  rendezvous_protocol& rendezvous() { return rendezvous_; }
  shared_barrier& barrier() { return barrier_; }
  bool shares_memory() const { return shares_memory_; }

  /// Numbers a collective that is starting, and checks it against any messages that peers have already sent for it.
  void begin_collective(operation& starting) {
    calls_.record(starting.envelope);
    if (unexpected_collectives_ == 0) return;
    for (peer_state* from : peers_.all()) {
      if (from->unexpected_collectives.empty()) continue;
      const message_envelope& theirs = from->unexpected_collectives.front().head.envelope;
      if (theirs.matches(starting.envelope)) calls_.compare(starting.envelope, from->rank, theirs);
    }
  }

  void send(operation& owner, int peer, const_bytes message) {
    peer_state& to = peers_.open(peer);
    if (to.left) throw peers_.peer_left_error(peer, owner);
    const frame head{.kind = frame_kind::eager, .value = message.size(), .envelope = owner.envelope};
    if (peer == peers_.rank()) return arrive(to, head, message);
    if (rendezvous_.applies_to(to, message.size())) return rendezvous_.send_rts(to, message, owner);
    if (!to.out.send(head, message, owner)) ++owner.pending;
    to.unacked_bytes += sizeof head + message.size();
    if (to.unacked_bytes > eager_window + credit_batch) {
      ++owner.pending;
      to.throttled.push_back(&owner);
    }
  }

  void receive(operation& owner, int peer, bytes into, bool combining = false) {
    post({.owner = &owner, .into = into, .combining = combining, .sequence = next_sequence_++}, peer);
  }

  void probe(operation& owner, int peer) { post({.owner = &owner, .probing = true}, peer); }

  /// A probe that does not wait. If there is no message, the result's sender is `anyone`. It opens no connection,
  /// because it does not need the peer, which may have finished.
  void try_probe(operation& owner, int peer) {
    owner.result.from = anyone;
    if (peer_state* const from = first_sender(owner, peer)) {
      report(find_unexpected(from->unexpected_messages, owner)->head, owner);
    }
  }

  /// Handles an incoming eager message or RTS: completes a posted receive, or queues it as unexpected.
  void arrive(peer_state& from, const frame& head, const_bytes body) {
    const auto fits = [&](const posted_receive& receive) {
      return !receive.probing && receive.owner->accepts(head.envelope);
    };
    auto* queue = &from.posted;
    auto found = std::ranges::find_if(*queue, fits);
    if (const auto wildcard = std::ranges::find_if(posted_for_anyone_, fits);
        wildcard != posted_for_anyone_.end() && (found == queue->end() || wildcard->sequence < found->sequence)) {
      queue = &posted_for_anyone_;
      found = wildcard;
    }
    if (found != queue->end()) return complete_match(from, head, body, queue->take(found));
    calls_.check(from.rank, head.envelope);
    unexpected_collectives_ += head.envelope.signature.collective() ? 1 : 0;
    from.unexpected_queue(head.envelope).push_back({head, {body.begin(), body.end()}, next_sequence_++});
    complete_probes(from.posted, head);
    complete_probes(posted_for_anyone_, head);
  }

  void on_credit(peer_state& from, std::size_t amount) {
    from.unacked_bytes -= std::min(amount, from.unacked_bytes);
    if (from.unacked_bytes > eager_window + credit_batch) return;
    for (operation* sender : std::exchange(from.throttled, {})) ready_.complete_one(*sender);
  }

  /// `from` has left the group cleanly. That is an error only if an operation here still needs it.
  void on_peer_left(peer_state& from) {
    on_credit(from, from.unacked_bytes);
    from.for_each_dependent([&](const operation& waiting) { throw peers_.peer_left_error(from.rank, waiting); });
  }

  /// All peers have left. That is an error only if a thread here waits for a message from `anyone`.
  void on_all_peers_left() const {
    for (const posted_receive& receive : posted_for_anyone_) {
      if (!receive.owner->has_waiter) continue;
      fail(errc::peer_lost, "all others have left the group, but rank {} still waits for a message from anyone in {}",
           peers_.rank(), describe(receive.owner->envelope.signature));
    }
  }

  void send_heartbeats() { detector_.send_heartbeats(ready_); }

  /// Cancels a receive or a probe that no message has matched yet. Returns whether it could.
  bool cancel(const operation& owner) {
    if (!owner.envelope.signature.receives() || owner.envelope.signature.sends()) return false;
    const auto take_from = [&](fifo<posted_receive>& receives) {
      auto* const found = std::ranges::find(receives, &owner, &posted_receive::owner);
      if (found == receives.end()) return false;
      receives.take(found);
      return true;
    };
    return take_from(posted_for_anyone_) ||
           std::ranges::any_of(peers_.all(), [&](peer_state* from) { return take_from(from->posted); });
  }

  /// Drops all references to operations and their buffers.
  void abandon() {
    rendezvous_.abandon();
    barrier_.abandon();
    posted_for_anyone_.clear();
    for (peer_state* each : peers_.all()) {
      each->posted.clear();
      each->throttled.clear();
      each->unexpected_messages.clear();
      each->unexpected_collectives.clear();
      each->out.release_borrowed();
    }
  }

 private:
  /// Matches a receive or a probe with a message that has already arrived, or else queues it.
  void post(posted_receive&& receive, int peer) {
    operation& owner = *receive.owner;
    ++owner.pending;
    peer_state* const from = peer == anyone ? first_sender(owner) : &peers_.open(peer);
    if (from == nullptr) return posted_for_anyone_.push_back(std::move(receive));

    auto& queue = from->unexpected_queue(owner.envelope);
    const auto found = find_unexpected(queue, owner);
    if (from->left && (found == queue.end() || found->head.kind == frame_kind::rts)) {
      throw peers_.peer_left_error(from->rank, owner);
    }
    if (found == queue.end()) return from->posted.push_back(std::move(receive));
    if (receive.probing) return complete_probe(found->head, owner);
    const unexpected_message arrival = queue.take(found);
    unexpected_collectives_ -= owner.envelope.signature.collective() ? 1 : 0;
    complete_match(*from, arrival.head, arrival.body, std::move(receive));
  }

  static void report(const frame& head, operation& probe) {
    const call_signature& sent = head.envelope.signature;
    probe.result = {sent.root, sent.count, static_cast<int>(head.envelope.tag)};
  }

  void complete_probe(const frame& head, operation& probe) {
    report(head, probe);
    ready_.complete_one(probe);
  }

  void complete_probes(fifo<posted_receive>& posted, const frame& head) {
    const auto fits = [&](const posted_receive& each) { return each.probing && each.owner->accepts(head.envelope); };
    for (auto* found = std::ranges::find_if(posted, fits); found != posted.end();
         found = std::ranges::find_if(posted, fits)) {
      complete_probe(head, *posted.take(found).owner);
    }
  }

  static fifo<unexpected_message>::iterator find_unexpected(fifo<unexpected_message>& queue, const operation& owner) {
    return std::ranges::find_if(queue,
                                [&](const unexpected_message& each) { return owner.accepts(each.head.envelope); });
  }

  peer_state* first_sender(const operation& owner, int wanted = anyone) {
    peer_state* first = nullptr;
    std::uint64_t earliest = next_sequence_;
    for (peer_state* from : peers_.all()) {
      if (wanted != anyone && from->rank != wanted) continue;
      const auto found = find_unexpected(from->unexpected_messages, owner);
      if (found == from->unexpected_messages.end() || found->sequence > earliest) continue;
      first = from;
      earliest = found->sequence;
    }
    return first;
  }

  void complete_match(peer_state& from, const frame& head, const_bytes body, posted_receive&& receive) {
    const std::size_t size = head.kind == frame_kind::rts ? head.value : body.size();
    operation& owner = *receive.owner;
    if (owner.envelope.signature.collective()) calls_.compare(owner.envelope, from.rank, head.envelope);
    check_fit({peers_.rank(), owner.envelope.signature, receive.into.size()},
              {from.rank, head.envelope.signature, size});
    if (!owner.envelope.signature.collective()) {
      owner.result = {head.envelope.signature.root, size / owner.envelope.signature.element_size,
                      static_cast<int>(head.envelope.tag)};
    }
    receive.into = receive.into.first(size);
    if (head.kind == frame_kind::rts) {
      receive.rts = wire_reader{text_of(body)}.take<rts_body>();
      return rendezvous_.accept(from, std::move(receive));
    }
    receive.write_next(body);
    ready_.complete_one(owner);
    from.credit_due += sizeof head + size;
    if (from.credit_due > credit_batch && from.reachable() && !from.left) {
      from.out.enqueue({.kind = frame_kind::credit, .value = std::exchange(from.credit_due, 0)});
    }
  }

  peer_table& peers_;
  ready_queue& ready_;
  failure_detector& detector_;
  collective_log calls_;
  rendezvous_protocol rendezvous_;
  shared_barrier barrier_;
  bool shares_memory_;
  fifo<posted_receive> posted_for_anyone_;
  std::size_t unexpected_collectives_ = 0;
  std::uint64_t next_sequence_ = 0;
};

}  // namespace gangway::detail
