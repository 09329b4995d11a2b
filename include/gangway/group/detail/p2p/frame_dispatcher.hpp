#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/failure/failure_detector.hpp>
#include <gangway/group/detail/failure/revocation.hpp>
#include <gangway/group/detail/p2p/matcher.hpp>
#include <gangway/group/detail/progress/pending_operations.hpp>

namespace gangway::detail {

/// Receives the bytes that the transport delivers, and passes each frame to the part of the engine that handles it.
class frame_dispatcher final : public inbox {
 public:
  frame_dispatcher(peer_table& peers, matcher& messages, failure_detector& detector, pending_operations& pending,
                   revocation_state& state)
      : peers_{peers}, messages_{messages}, detector_{detector}, pending_{pending}, revocation_{state} {}

  [[gnu::flatten]] void deliver(int number, const_bytes input) override {
    peer_link& link = peers_.endpoint().link(number);
    if (link.is_corrupt) return;
    peer_state* const from = link.current;
    if (from != nullptr) from->missed_heartbeats = 0;
    try {
      link.in.feed(input, peers_.generation(), frame_sink{*this, link, from});
    } catch (const error& invalid) {
      reject(link, invalid);
    }
  }

  /// Handles what peers that entered this generation first have already sent.
  void resume_links() {
    for (peer_link* link : peers_.endpoint().links()) {
      try {
        if (!link->is_corrupt) link->in.resume(peers_.generation(), frame_sink{*this, *link, nullptr});
      } catch (const error& invalid) {
        reject(*link, invalid);
      }
    }
  }

  bytes destination(int number) override {
    const peer_link& link = peers_.endpoint().link(number);
    peer_state* const from = link.in.is_at(peers_.generation()) ? link.current : nullptr;
    return from == nullptr ? bytes{} : rendezvous_protocol::destination(*from);
  }

  /// A peer that this generation has not used may have finished and exited. If it is used later, the failure detector
  /// finds the loss.
  void lose(int number, std::string_view cause) override {
    peer_link& link = peers_.endpoint().link(number);
    peers_.endpoint().record_loss(link, cause);
    peer_state* const peer = link.current;
    if (const auto loss = peer == nullptr ? std::nullopt : detector_.lose(*peer, cause))
      revocation_.record_cause(*loss);
  }

 private:
  /// Takes one link's frames of this generation.
  struct frame_sink {
    frame_dispatcher& self;
    peer_link& link;
    peer_state* from;

    void on_open() { from = self.on_open(link); }
    void on_frame(const frame& head, const_bytes body) const {
      if (from != nullptr && !from->gone) self.revocation_.guard([&] { self.on_frame(*from, head, body); });
    }
    void on_data(std::uint64_t transfer, const_bytes part) const {
      if (from == nullptr || !self.revocation_.healthy()) return;
      self.revocation_.guard([&] { self.messages_.rendezvous().on_data(*from, transfer, part); });
    }
  };

  [[gnu::noinline]] peer_state* on_open(peer_link& link) {
    peer_state* const from = peers_.at(link);
    if (from == nullptr) return nullptr;
    if (!from->opened) {
      peers_.mark_opened(*from);
      if (revocation_.failure()) revocation_.send_close(*from);
    }
    from->heard = link.has_worked = true;
    link.is_stale = false;
    return from;
  }

  [[gnu::noinline]] void reject(peer_link& link, const error& invalid) {
    link.is_corrupt = true;
    peers_.endpoint().record_loss(link, "its stream was corrupt");
    peer_state* const from = peers_.at(link);
    if (from == nullptr) return;
    from->gone = true;
    revocation_.record_cause(
        error{invalid.code(),
              fmt::format("protocol error in the stream from {}: {}", peers_.name_of(from->rank), invalid.what()),
              from->rank});
  }

  void on_frame(peer_state& from, const frame& head, const_bytes body) {
    if (head.kind > frame_kind::rts) return on_control_frame(from, head, body);
    if (revocation_.healthy()) return messages_.arrive(from, head, body);
    messages_.calls().check(from.rank, head.envelope);  // This member may be leaving after a call that only sent.
  }

  [[gnu::noinline]] void on_control_frame(peer_state& from, const frame& head, const_bytes body) {
    using enum frame_kind;
    if (head.kind >= revocation) return on_close_frame(from, head, body);
    if (!revocation_.healthy()) return;
    if (head.kind == cts || head.kind == fin) return messages_.rendezvous().on_cts_or_fin(from, head);
    if (head.kind == credit) return messages_.on_credit(from, head.value);
    if (head.kind == wait_reply) return pending_.queue_reply(from.rank, head, body);
    if (head.kind == returned) return pending_.on_peer_returned(from.rank);
    messages_.calls().check(from.rank, head.envelope);
    if (pending_.has_returned()) from.out.enqueue({.kind = returned});
    if (head.kind != wait_query) return;
    from.out.enqueue({.kind = wait_reply, .value = head.value}, bytes_of(pending_.report_wait().encode()));
  }

  void on_close_frame(peer_state& from, const frame& head, const_bytes body) {
    from.left = true;
    if (head.kind == frame_kind::revocation) return revocation_.record_cause(revocation_notice::decode(body));
    if (head.kind == frame_kind::leave_ack || !revocation_.healthy()) return;
    from.out.enqueue({.kind = frame_kind::leave_ack});
    messages_.on_peer_left(from);
  }

  peer_table& peers_;
  matcher& messages_;
  failure_detector& detector_;
  pending_operations& pending_;
  revocation_state& revocation_;
};

}  // namespace gangway::detail
