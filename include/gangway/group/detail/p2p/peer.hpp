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

/// A message, or the offer of one, that came before its receive.
struct early_arrival {
  frame head;
  std::vector<std::byte> body;
  std::uint64_t turn = 0;
};

/// A large message that waits for its receiver's answer.
struct open_offer {
  std::uint64_t number;
  const_bytes message;
  operation* owner;
};

/// All that this member knows of one peer that it deals with.
struct link {
  link(transport_interface& transport, int rank) : peer{rank}, out{transport, rank} {}

  int peer;
  outbox out;
  frame_reader in;

  /// The stream has been asked for, by either end. Only while a group forms can a link be without one.
  bool opened = false;
  bool heard = false;
  /// It has left, or answered our leaving, or knows of the revocation: it needs nothing more from us.
  bool parted = false;
  /// Opened only to close the ring over members that have left, or to be woken. If nobody answers, this one has left.
  bool stopgap = false;
  /// Until then, news may still come that it went over somebody else's death.
  clock::time_point blamed_from;
  /// Its stream has ended, or can no longer be understood.
  bool gone = false;
  /// Heartbeats that we have sent since we last heard from it.
  int unanswered_beats = 0;

  fifo<landing> posted;
  fifo<landing> streaming;
  fifo<landing> fetching;
  fifo<early_arrival> early_messages;
  fifo<early_arrival> early_collectives;
  fifo<open_offer> offers;

  /// Bytes of small messages: sent and not yet credited; received and not yet credited.
  std::size_t debt = 0;
  std::size_t credit_due = 0;
  /// Sends that are made to wait until the debt shrinks.
  std::vector<operation*> throttled;

  bool reachable() const { return opened && !gone; }

  fifo<early_arrival>& early(const envelope& about) {
    return about.call.collective() ? early_collectives : early_messages;
  }

  /// Visits each operation that cannot finish without this peer.
  void for_each_dependent(const std::function<void(const operation&)>& visit) const {
    for (const auto* receives : {&posted, &streaming, &fetching}) {
      for (const landing& receive : *receives) visit(*receive.owner);
    }
    for (const open_offer& offer : offers) visit(*offer.owner);
    for (const operation* sender : throttled) visit(*sender);
    out.for_each_owner(visit);
  }

  bool needed() const {
    bool any = debt > 0;
    for_each_dependent([&](const operation& /*waiting*/) { any = true; });
    return any;
  }
};

/// The links of one member, made on first use.
class link_table {
 public:
  link_table(transport_interface& transport, int rank, int size) : transport_{transport}, rank_{rank}, by_rank_(size) {}

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(by_rank_.size()); }
  const std::vector<link*>& all() const { return all_; }

  void introduce(int peer, std::string address, std::string description) {
    if (directory_.empty()) directory_.resize(by_rank_.size());
    directory_[peer] = {std::move(address), std::move(description)};
  }

  /// Such as "rank 3 (pid 512 on node7)".
  std::string name_of(int peer) const {
    if (!introduced(peer) || directory_[peer].description.empty()) return fmt::format("rank {}", peer);
    return fmt::format("rank {} ({})", peer, directory_[peer].description);
  }

  error left_early(int peer, const operation& waiting) const {
    return {errc::peer_lost,
            fmt::format("{} has left the group, but rank {} needs it for {}", name_of(peer), rank_,
                        describe(waiting.about.call)),
            peer};
  }

  link& at(int peer) { return by_rank_[peer] ? *by_rank_[peer] : add(peer); }

  /// The link, with its stream on the way if the peer's address is known.
  link& open(int peer) {
    link& found = at(peer);
    if (!found.opened && peer != rank_ && introduced(peer)) {
      transport_.connect(peer, directory_[peer].address);
      mark_opened(found);
    }
    return found;
  }

  /// Both ends speak first, so that each knows that the other will tell it before going.
  static void mark_opened(link& fresh) {
    fresh.opened = true;
    fresh.out.post({.kind = frame_kind::heartbeat});
  }

  /// Whether a stream that this member has asked for, or waits on, has yet to open.
  bool any_opening() const {
    return std::ranges::any_of(
        all_, [](const link* peer) { return !peer->heard && !peer->gone && (peer->opened || !peer->posted.empty()); });
  }

  /// After the next flush, every linked peer hears something.
  void beat_everyone() {
    for (link* peer : all_) {
      if (peer->reachable() && !peer->parted && peer->out.empty()) peer->out.post({.kind = frame_kind::heartbeat});
    }
  }

  bool flush(agenda& ready) {
    bool moved = false;
    for (link* each : all_) {
      if (!each->out.empty() && each->reachable()) moved |= each->out.flush(ready);
    }
    return moved;
  }

 private:
  struct listing {
    std::string address, description;
  };

  [[gnu::noinline]] link& add(int peer) {
    by_rank_[peer] = std::make_unique<link>(transport_, peer);
    return *all_.emplace_back(by_rank_[peer].get());
  }

  bool introduced(int peer) const { return !directory_.empty() && !directory_[peer].address.empty(); }

  transport_interface& transport_;
  int rank_;
  std::vector<std::unique_ptr<link>> by_rank_;
  std::vector<link*> all_;
  std::vector<listing> directory_;
};

}  // namespace gangway::detail
