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

  [[gnu::flatten]] void deliver(int peer, const_bytes input) override {
    peer_state& from = peers_.at(peer);
    if (from.gone) return;
    if (!from.opened) {
      peer_table::mark_opened(from);
      if (revocation_.failure()) revocation_.send_close(from);
    }
    from.heard = true;
    from.missed_heartbeats = 0;
    try {
      from.in.feed(
          input, [&](const frame& head, const_bytes body) { revocation_.guard([&] { on_frame(from, head, body); }); },
          [&](std::uint64_t transfer, const_bytes part) {
            if (revocation_.healthy()) revocation_.guard([&] { messages_.rendezvous().on_data(from, transfer, part); });
          });
    } catch (const error& invalid) {
      from.gone = true;
      revocation_.record_cause(
          error{invalid.code(),
                fmt::format("protocol error in the stream from {}: {}", peers_.name_of(peer), invalid.what()), peer});
    }
  }

  bytes destination(int peer) override { return rendezvous_protocol::destination(peers_.at(peer)); }

  void lose(int peer, std::string_view cause) override {
    if (auto loss = detector_.lose(peers_.at(peer), cause)) revocation_.record_cause(*loss);
  }

 private:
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
