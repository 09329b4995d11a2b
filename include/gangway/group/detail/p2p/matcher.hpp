#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/failure/collective_log.hpp>
#include <gangway/group/detail/failure/failure_detector.hpp>
#include <gangway/group/detail/p2p/peer.hpp>
#include <gangway/group/detail/p2p/rendezvous.hpp>
#include <gangway/group/detail/shm/shared_barrier.hpp>

namespace gangway::detail {

/// Matches messages with receives, in the order in which each were made. Whatever is wrong, it throws.
class exchange {
 public:
  exchange(transport_interface& transport, link_table& links, agenda& ready, watch& peers)
      : links_{links},
        ready_{ready},
        watch_{peers},
        calls_{links.rank()},
        large_{transport, links, ready},
        meetings_{links, ready, calls_},
        shares_memory_{transport.shares_memory()} {}

  call_log& calls() { return calls_; }
  transfers& large() { return large_; }
  meetings& in_memory() { return meetings_; }
  bool shares_memory() const { return shares_memory_; }

  /// Numbers a collective that is starting, and checks it against what peers have already sent under that number.
  void begin_collective(operation& starting) {
    calls_.record(starting.about);
    if (early_collectives_ == 0) return;
    for (link* from : links_.all()) {
      if (from->early_collectives.empty()) continue;
      const envelope& theirs = from->early_collectives.front().head.about;
      if (theirs.matches(starting.about)) calls_.compare(starting.about, from->peer, theirs);
    }
  }

  void send(operation& owner, int peer, const_bytes message) {
    link& to = links_.open(peer);
    if (to.parted) throw links_.left_early(peer, owner);
    const frame head{.kind = frame_kind::message, .value = message.size(), .about = owner.about};
    if (peer == links_.rank()) return arrive(to, head, message);
    if (large_.takes(peer, message.size())) return large_.offer(to, message, owner);
    if (!to.out.send(head, message, owner)) ++owner.pending;
    to.debt += sizeof head + message.size();
    if (to.debt > small_message_window + credit_lump) {
      ++owner.pending;
      to.throttled.push_back(&owner);
    }
  }

  void receive(operation& owner, int peer, bytes into, bool combining = false) {
    ++owner.pending;
    landing receive{.owner = &owner, .into = into, .combining = combining, .turn = next_turn_++};
    link* const from = peer == anyone ? first_sender(owner.about) : &links_.open(peer);
    if (from == nullptr) return posted_for_anyone_.push_back(std::move(receive));

    auto& queue = from->early(owner.about);
    const auto found = find_early(queue, owner.about);
    if (from->parted && (found == queue.end() || found->head.kind == frame_kind::offer)) {
      throw links_.left_early(from->peer, owner);
    }
    if (found == queue.end()) return from->posted.push_back(std::move(receive));
    const early_arrival arrival = queue.take(found);
    early_collectives_ -= owner.about.call.collective() ? 1 : 0;
    land(*from, arrival.head, arrival.body, std::move(receive));
  }

  /// A message or an offer has come.
  void arrive(link& from, const frame& head, const_bytes body) {
    const auto fits = [&](const landing& receive) { return receive.owner->about.matches(head.about); };
    auto* queue = &from.posted;
    auto found = std::ranges::find_if(*queue, fits);
    if (const auto open = std::ranges::find_if(posted_for_anyone_, fits);
        open != posted_for_anyone_.end() && (found == queue->end() || open->turn < found->turn)) {
      queue = &posted_for_anyone_;
      found = open;
    }
    if (found != queue->end()) return land(from, head, body, queue->take(found));
    calls_.check(from.peer, head.about);
    early_collectives_ += head.about.call.collective() ? 1 : 0;
    from.early(head.about).push_back({head, {body.begin(), body.end()}, next_turn_++});
  }

  void take_credit(link& from, std::size_t amount) {
    from.debt -= std::min(amount, from.debt);
    if (from.debt > small_message_window + credit_lump) return;
    for (operation* sender : std::exchange(from.throttled, {})) ready_.settle(*sender);
  }

  /// `from` has left in good order, which is fine unless something here still needs it.
  void see_off(link& from) {
    take_credit(from, from.debt);
    from.for_each_dependent([&](const operation& waiting) { throw links_.left_early(from.peer, waiting); });
  }

  /// All others have left, which is fine unless somebody here waits for a message from any of them.
  void see_off_everyone() const {
    for (const landing& receive : posted_for_anyone_) {
      if (!receive.owner->has_waiter) continue;
      fail(errc::peer_lost, "all others have left the group, but rank {} needs one for {}", links_.rank(),
           describe(receive.owner->about.call));
    }
  }

  void show_life() { watch_.show_life(ready_); }

  /// Takes back a receive that no message has matched yet, and says whether it could.
  bool cancel(const operation& owner) {
    const auto take_from = [&](fifo<landing>& receives) {
      auto* const found = std::ranges::find(receives, &owner, &landing::owner);
      if (found == receives.end()) return false;
      receives.take(found);
      return true;
    };
    return take_from(posted_for_anyone_) ||
           std::ranges::any_of(links_.all(), [&](link* from) { return take_from(from->posted); });
  }

  /// Forgets every operation, and every buffer of theirs.
  void abandon() {
    large_.abandon();
    meetings_.abandon();
    posted_for_anyone_.clear();
    for (link* each : links_.all()) {
      each->posted.clear();
      each->throttled.clear();
      each->early_messages.clear();
      each->early_collectives.clear();
      each->out.release_borrowed();
    }
  }

 private:
  static fifo<early_arrival>::iterator find_early(fifo<early_arrival>& queue, const envelope& about) {
    return std::ranges::find_if(queue, [&](const early_arrival& early) { return early.head.about.matches(about); });
  }

  link* first_sender(const envelope& about) {
    link* first = nullptr;
    std::uint64_t earliest = next_turn_;
    for (link* from : links_.all()) {
      const auto found = find_early(from->early_messages, about);
      if (found == from->early_messages.end() || found->turn > earliest) continue;
      first = from;
      earliest = found->turn;
    }
    return first;
  }

  void land(link& from, const frame& head, const_bytes body, landing receive) {
    const std::size_t size = head.kind == frame_kind::offer ? head.value : body.size();
    check_fit(from, head.about, size, receive);
    receive.into = receive.into.first(size);
    if (head.kind == frame_kind::offer) {
      receive.terms = wire_reader{text_of(body)}.take<offer_terms>();
      return large_.accept(from, std::move(receive));
    }
    receive.absorb(body);
    ready_.settle(*receive.owner);
    from.credit_due += sizeof head + size;
    if (from.credit_due > credit_lump && from.reachable() && !from.parted) {
      from.out.post({.kind = frame_kind::credit, .value = std::exchange(from.credit_due, 0)});
    }
  }

  void check_fit(const link& from, const envelope& theirs, std::size_t size, const landing& receive) const {
    operation& owner = *receive.owner;
    const call_signature& ours = owner.about.call;
    bool fits = size == receive.into.size();
    if (ours.collective()) {
      calls_.compare(owner.about, from.peer, theirs);
    } else {
      const bool untyped = ours.element == element_kind::byte || theirs.call.element == element_kind::byte;
      const bool same_type = ours.element == theirs.call.element && ours.element_size == theirs.call.element_size;
      owner.result = {theirs.call.root, size / ours.element_size};
      fits = (untyped || same_type) && size <= receive.into.size() && size % ours.element_size == 0;
    }
    if (fits) return;
    throw error{errc::mismatch,
                fmt::format("rank {}'s {} sent {} bytes, which do not fit the {} of rank {}'s {}", from.peer,
                            describe(theirs.call), size, receive.into.size(), links_.rank(), describe(ours)),
                from.peer};
  }

  link_table& links_;
  agenda& ready_;
  watch& watch_;
  call_log calls_;
  transfers large_;
  meetings meetings_;
  bool shares_memory_;
  fifo<landing> posted_for_anyone_;
  std::size_t early_collectives_ = 0;
  std::uint64_t next_turn_ = 0;
};

}  // namespace gangway::detail
