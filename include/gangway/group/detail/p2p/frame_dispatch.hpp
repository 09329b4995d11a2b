#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/failure/failure_detector.hpp>
#include <gangway/group/detail/failure/revocation.hpp>
#include <gangway/group/detail/p2p/matcher.hpp>
#include <gangway/group/detail/progress/pending_operations.hpp>

namespace gangway::detail {

/// Takes what the transport delivers, and passes each frame to the part of the engine that it concerns.
class intake final : public inbox {
 public:
  intake(link_table& links, exchange& post, watch& peers, active_calls& active, ending& end)
      : links_{links}, post_{post}, watch_{peers}, active_{active}, end_{end} {}

  [[gnu::flatten]] void deliver(int peer, const_bytes input) override {
    link& from = links_.at(peer);
    if (from.gone) return;
    if (!from.opened) {
      link_table::mark_opened(from);
      if (end_.failure()) end_.say_last_word(from);
    }
    from.heard = true;
    from.unanswered_beats = 0;
    try {
      from.in.feed(
          input, [&](const frame& head, const_bytes body) { end_.guard([&] { take_frame(from, head, body); }); },
          [&](std::uint64_t offer, const_bytes part) {
            if (end_.healthy()) end_.guard([&] { post_.large().take_piece(from, offer, part); });
          });
    } catch (const error& garbled) {
      from.gone = true;
      end_.note(error{garbled.code(), fmt::format("{} sent {}", links_.name_of(peer), garbled.what()), peer});
    }
  }

  bytes destination(int peer) override { return transfers::destination(links_.at(peer)); }

  void lose(int peer, std::string_view cause) override {
    if (auto loss = watch_.lose(links_.at(peer), cause)) end_.note(*loss);
  }

 private:
  void take_frame(link& from, const frame& head, const_bytes body) {
    if (head.kind > frame_kind::offer) return take_control_frame(from, head, body);
    if (end_.healthy()) post_.arrive(from, head, body);
  }

  [[gnu::noinline]] void take_control_frame(link& from, const frame& head, const_bytes body) {
    using enum frame_kind;
    if (head.kind >= revocation) return take_last_word(from, head, body);
    if (!end_.healthy()) return;
    if (head.kind == request || head.kind == receipt) return post_.large().take_answer(from, head);
    if (head.kind == credit) return post_.take_credit(from, head.value);
    if (head.kind == report) return active_.keep_report(from.peer, head, body);
    post_.calls().check(from.peer, head.about);
    if (head.kind != inquiry) return;
    from.out.post({.kind = report, .value = head.value}, bytes_of(active_.our_report().encode()));
  }

  void take_last_word(link& from, const frame& head, const_bytes body) {
    from.parted = true;
    if (head.kind == frame_kind::farewell || !end_.healthy()) return;
    if (head.kind == frame_kind::revocation) return end_.note(revocation_notice::decode(body));
    from.out.post({.kind = frame_kind::farewell});
    post_.see_off(from);
  }

  link_table& links_;
  exchange& post_;
  watch& watch_;
  active_calls& active_;
  ending& end_;
};

}  // namespace gangway::detail
