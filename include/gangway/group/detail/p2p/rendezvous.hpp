#pragma once

#include <algorithm>
#include <cstdint>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>

namespace gangway::detail {

/// The rendezvous protocol (RTS, CTS, data, FIN), which moves a large message from the sender's buffer to the
/// receiver's without buffering it as an unexpected message.
class rendezvous_protocol {
 public:
  rendezvous_protocol(transport_interface& transport, peer_table& peers, ready_queue& ready)
      : transport_{transport}, peers_{peers}, ready_{ready} {}

  /// Whether a message uses rendezvous rather than the eager protocol. The threshold is much lower for a peer that
  /// allows fetching, because saving a copy pays for the round trip sooner.
  bool applies_to(const peer_state& to, std::size_t size) const {
    return size > eager_limit || (size > always_eager_limit && transport_.can_fetch(to.link.number));
  }

  [[gnu::noinline]] void send_rts(peer_state& to, const_bytes message, operation& owner) {
    const rts_body rts{next_transfer_++,
                       can_spare_a_core(owner) ? 0 : reinterpret_cast<std::uintptr_t>(message.data())};
    ++owner.pending;
    to.pending_sends.push_back({rts.number, message, &owner});
    to.out.enqueue({.kind = frame_kind::rts, .value = message.size(), .envelope = owner.envelope}, object_bytes(rts));
    // Flush now, so that the peer's fetch can overlap any copying that the caller does next.
    if (to.reachable()) to.out.flush(ready_);
  }

  /// Handles the receiver's reply to an RTS.
  void on_cts_or_fin(peer_state& from, const frame& answer) {
    const auto found = std::ranges::find(from.pending_sends, answer.value, &pending_rts::number);
    if (found == from.pending_sends.end()) {
      fail(errc::protocol, "protocol error: rank {} replied to unknown transfer {}", from.rank, answer.value);
    }
    const pending_rts send = from.pending_sends.take(found);
    if (answer.kind == frame_kind::fin) return ready_.complete_one(*send.owner);
    from.out.enqueue_data(send.number, send.message, *send.owner);
  }

  [[gnu::noinline]] void accept(peer_state& from, posted_receive receive) {
    // Stream a receive that reduces: data frames are reduced as they arrive, but a fetch would need a second pass.
    if (receive.combining || receive.into.size() <= largest_streamed || receive.rts.address == 0) {
      return send_cts(from, std::move(receive));
    }
    from.fetching.push_back(std::move(receive));
    ++fetches_;
  }

  /// Fetches one slice from each peer with a fetch in progress, so that a huge message does not block other work.
  bool fetch_some() {
    if (fetches_ == 0) return false;
    for (peer_state* from : peers_.all()) {
      if (!from->fetching.empty()) fetch_slice(*from);
    }
    return true;
  }

  [[gnu::noinline]] void on_data(peer_state& from, std::uint64_t transfer, const_bytes part) {
    const auto receive = streaming_into(from, transfer);
    if (receive == from.streaming.end() || part.size() > receive->room().size() - receive->split_element.size()) {
      fail(errc::protocol, "protocol error: rank {} sent data for transfer {}, which is unknown or already full",
           from.rank, transfer);
    }
    receive->write_next(part);
    if (!receive->full()) return;
    ready_.complete_one(*receive->owner);
    from.streaming.take(receive);
  }

  static bytes destination(peer_state& from) {
    const frame_reader& in = from.link.in.frames();
    if (in.data_left() == 0) return {};
    const auto receive = streaming_into(from, in.value());
    if (receive == from.streaming.end() || receive->combining) return {};
    return receive->room().first(std::min(receive->room().size(), in.data_left()));
  }

  void abandon() {
    transport_.withdraw();
    fetches_ = 0;
    for (peer_state* each : peers_.all()) {
      each->pending_sends.clear();
      each->streaming.clear();
      each->fetching.clear();
    }
  }

 private:
  /// Up to this size streaming is faster than a fetch: two cores copy at once, and a fetch must first pin the pages.
  static constexpr std::size_t largest_streamed = 32 << 10;

  /// Whether the sender would otherwise only spin, so that streaming is faster at any size. In a collective or a
  /// sendrecv it has other copying to do.
  static bool can_spare_a_core(const operation& sender) {
    return sender.may_spin && sender.envelope.signature.kind == call_kind::send;
  }

  static fifo<posted_receive>::iterator streaming_into(peer_state& from, std::uint64_t transfer) {
    return std::ranges::find(from.streaming, transfer,
                             [](const posted_receive& receive) { return receive.rts.number; });
  }

  static void send_cts(peer_state& from, posted_receive receive) {
    receive.filled = 0;
    from.out.enqueue({.kind = frame_kind::cts, .value = receive.rts.number});
    from.streaming.push_back(std::move(receive));
  }

  [[gnu::noinline]] void fetch_slice(peer_state& from) {
    posted_receive& receive = from.fetching.front();
    const bytes slice = receive.room().first(std::min(receive.room().size(), max_data_size));
    if (transport_.fetch(from.link.number, receive.rts.address + receive.filled, slice)) {
      receive.filled += slice.size();
      if (!receive.full()) return;
      from.out.enqueue({.kind = frame_kind::fin, .value = receive.rts.number});
      ready_.complete_one(*receive.owner);
    } else {
      send_cts(from, std::move(receive));
    }
    from.fetching.take_front();
    --fetches_;
  }

  transport_interface& transport_;
  peer_table& peers_;
  ready_queue& ready_;
  std::uint64_t next_transfer_ = 0;
  std::size_t fetches_ = 0;
};

}  // namespace gangway::detail
