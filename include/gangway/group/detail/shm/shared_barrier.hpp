#pragma once

#include <vector>

#include <gangway/group/detail/failure/collective_log.hpp>
#include <gangway/group/detail/p2p/peer.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// Runs collectives' meetings in their groups' commons. The streams still wake a sleeper, and tell of a loss.
class meetings {
 public:
  meetings(link_table& links, agenda& ready, const call_log& calls) : links_{links}, ready_{ready}, calls_{calls} {}

  /// Says whether the operation has its turn. If not, it is pending until it has.
  static bool queue_up(operation& call, commons& place) {
    const bool first = place.queue().empty();
    call.place = &place;
    place.queue().push_back(&call);
    if (!first) ++call.pending;
    return first;
  }

  void end_turn(operation& call) {
    auto& queue = std::exchange(call.place, nullptr)->queue();
    queue.take_front();
    if (!queue.empty()) ready_.settle(*queue.front());
  }

  /// The operation is pending until all have arrived. A brief call watches for a moment first, since going round the
  /// engine takes as long as the others usually do.
  void attend(operation& call, const_bytes note, bool brief) {
    call.place->arrive(call.about, note);
    const bool complete = brief && all_present(call, call.may_spin ? patient_looks : 1);
    // Only now, since it waits for our card to be written, which the looks can overlap.
    if (call.place->was_missed()) {
      links_.beat_everyone();
      links_.flush(ready_);
    }
    if (complete) return;
    ++call.pending;
    waiting_.push_back(&call);
  }

  /// Says whether any meeting is complete.
  bool look() {
    if (waiting_.empty()) return false;
    const auto settle_if_complete = [&](operation* call) {
      const bool complete = all_present(*call);
      if (complete) ready_.settle(*call);
      return complete;
    };
    return std::erase_if(waiting_, settle_if_complete) > 0;
  }

  /// Prepares for sleep. False if there is something to do already.
  bool arm() {
    for (const operation* call : waiting_) {
      if (all_present(*call)) return false;
      const int member = call->place->first_absent();
      const int peer = call->place->world_rank(member);
      const bool was_open = links_.at(peer).opened;
      link& awaited = links_.open(peer);
      // The meeting may be over before the stream opens, and the peer is then free to leave.
      if (!was_open) awaited.stopgap = true;
      if (!call->place->ask_for_word(member)) return false;
      if (awaited.parted && clock::now() >= awaited.blamed_from) throw links_.left_early(peer, *call);
      if (!was_open) return false;
    }
    return true;
  }

  void abandon() { waiting_.clear(); }

 private:
  static constexpr int patient_looks = 4000;

  bool all_present(const operation& call, int looks = 1) const {
    return call.place->all_present(looks, [&](int member, const commons::card& theirs) {
      if (theirs.tag != call.about.tag || theirs.call != call.about.call) refuse(call, member, theirs);
    });
  }

  /// Different numbers mean that one of the two made the earlier call some other way.
  [[noreturn, gnu::noinline]] void refuse(const operation& call, int member, const commons::card& theirs) const {
    const int peer = call.place->world_rank(member);
    calls_.check(peer, {call.about.context, theirs.tag, theirs.call});
    throw error{errc::mismatch,
                fmt::format("members disagree on collective {}: rank {} called {}, but rank {} called something else",
                            call.about.tag, links_.rank(), describe(call.about.call), peer),
                peer};
  }

  link_table& links_;
  agenda& ready_;
  const call_log& calls_;
  std::vector<operation*> waiting_;
};

}  // namespace gangway::detail
