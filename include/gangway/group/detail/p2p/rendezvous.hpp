#pragma once

#include <algorithm>
#include <cstdint>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/p2p/peer.hpp>

namespace gangway::detail {

/// Moves large messages, from the offer to the last byte, straight from the sender's buffer to the receiver's.
class transfers {
 public:
  transfers(transport_interface& transport, link_table& links, agenda& ready)
      : transport_{transport}, links_{links}, ready_{ready} {}

  /// Whether a message is large. One copy beats two from a much smaller size than a round trip beats buffering.
  bool takes(int peer, std::size_t size) const {
    return size > eager_limit || (size > unconditional_message_limit && transport_.can_fetch(peer));
  }

  [[gnu::noinline]] void offer(link& to, const_bytes message, operation& owner) {
    const bool would_stream = message.size() >= too_large_to_cache && can_spare_a_core(owner);
    const offer_terms terms{next_offer_++, would_stream ? 0 : reinterpret_cast<std::uintptr_t>(message.data())};
    ++owner.pending;
    to.offers.push_back({terms.number, message, &owner});
    to.out.post({.kind = frame_kind::offer, .value = message.size(), .about = owner.about}, object_bytes(terms));
    // Now, since the caller may have copying of its own to do, which the peer can overlap.
    if (to.reachable()) to.out.flush(ready_);
  }

  /// The receiver has answered an offer with a request or a receipt.
  void take_answer(link& from, const frame& answer) {
    const auto found = std::ranges::find(from.offers, answer.value, &open_offer::number);
    if (found == from.offers.end()) fail(errc::protocol, "an answer to no offer");
    const open_offer offer = from.offers.take(found);
    if (answer.kind == frame_kind::receipt) return ready_.settle(*offer.owner);
    from.out.post_pieces(offer.number, offer.message, *offer.owner);
  }

  [[gnu::noinline]] void accept(link& from, landing receive) {
    // A fetch would need a second pass to reduce, where pieces are reduced as they come.
    if (receive.combining || receive.into.size() <= largest_streamed || receive.terms.address == 0) {
      return request_pieces(from, std::move(receive));
    }
    from.fetching.push_back(std::move(receive));
    ++fetches_;
  }

  /// Fetches one slice from each peer that has any, so that a huge message holds nothing else up.
  bool fetch_some() {
    if (fetches_ == 0) return false;
    for (link* from : links_.all()) {
      if (!from->fetching.empty()) fetch_slice(*from);
    }
    return true;
  }

  [[gnu::noinline]] void take_piece(link& from, std::uint64_t offer, const_bytes part) {
    const auto receive = streaming_into(from, offer);
    if (receive == from.streaming.end() || part.size() > receive->room().size() - receive->split_element.size()) {
      fail(errc::protocol, "a piece that nobody asked for");
    }
    receive->absorb(part);
    if (!receive->full()) return;
    ready_.settle(*receive->owner);
    from.streaming.take(receive);
  }

  static bytes destination(link& from) {
    if (from.in.piece_left() == 0) return {};
    const auto receive = streaming_into(from, from.in.piece_offer());
    if (receive == from.streaming.end() || receive->combining) return {};
    return receive->room().first(std::min(receive->room().size(), from.in.piece_left()));
  }

  void abandon() {
    transport_.withdraw();
    fetches_ = 0;
    for (link* each : links_.all()) {
      each->offers.clear();
      each->streaming.clear();
      each->fetching.clear();
    }
  }

 private:
  /// Up to here, two cores that copy at once beat the one that fetches, which must first pin the pages.
  static constexpr std::size_t largest_streamed = 32 << 10;

  /// They do again from here, if the sender can help. In between, that depends on how far apart the cores are.
  static constexpr std::size_t too_large_to_cache = 8 << 20;

  /// Whether the sender would only spin. In a collective it has other copying to do.
  static bool can_spare_a_core(const operation& sender) { return sender.may_spin && !sender.about.call.collective(); }

  static fifo<landing>::iterator streaming_into(link& from, std::uint64_t offer) {
    return std::ranges::find(from.streaming, offer, [](const landing& receive) { return receive.terms.number; });
  }

  static void request_pieces(link& from, landing receive) {
    receive.filled = 0;
    from.out.post({.kind = frame_kind::request, .value = receive.terms.number});
    from.streaming.push_back(std::move(receive));
  }

  [[gnu::noinline]] void fetch_slice(link& from) {
    landing& receive = from.fetching.front();
    const bytes slice = receive.room().first(std::min(receive.room().size(), piece_size));
    if (transport_.fetch(from.peer, receive.terms.address + receive.filled, slice)) {
      receive.filled += slice.size();
      if (!receive.full()) return;
      from.out.post({.kind = frame_kind::receipt, .value = receive.terms.number});
      ready_.settle(*receive.owner);
    } else {
      request_pieces(from, std::move(receive));
    }
    from.fetching.take_front();
    --fetches_;
  }

  transport_interface& transport_;
  link_table& links_;
  agenda& ready_;
  std::uint64_t next_offer_ = 0;
  std::size_t fetches_ = 0;
};

}  // namespace gangway::detail
