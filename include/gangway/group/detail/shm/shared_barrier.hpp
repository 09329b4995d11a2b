#pragma once

#include <vector>

#include <gangway/group/detail/failure/collective_log.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// Runs the barriers of collectives that use a group's shared region. Waking a sleeping member and detecting a lost one
/// still go through the transport. Whoever sees that a barrier is complete wakes its neighbors in a tree, so a member
/// is woken once for each barrier, and connects to five others at most.
class shared_barrier {
 public:
  shared_barrier(peer_table& peers, ready_queue& ready, const collective_log& calls)
      : peers_{peers}, ready_{ready}, calls_{calls} {}

  /// Queues the operation for the region, and returns whether it is first. If not, it stays pending until its turn.
  static bool begin_turn(operation& call, shared_region& region) {
    const bool first = region.queue().empty();
    call.region = &region;
    region.queue().push_back(&call);
    if (!first) ++call.pending;
    return first;
  }

  void end_turn(operation& call) {
    auto& queue = std::exchange(call.region, nullptr)->queue();
    queue.take_front();
    if (!queue.empty()) ready_.complete_one(*queue.front());
  }

  /// Arrives at the next barrier. The operation stays pending until all members have arrived. A `brief` call polls for
  /// a moment first, because a pass through the engine takes about as long as the others usually need to arrive.
  void arrive_and_wait(operation& call, const_bytes payload, bool brief) {
    call.region->arrive(call.envelope, payload);
    const bool complete = brief && all_arrived(call, call.may_spin ? spin_polls : 1);
    // Either a sleeper sees our slot, or we see its request. The fence waits for the slot to be written, and the
    // polling above overlaps that wait.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (complete) return wake_neighbors(*call.region);
    ++call.pending;
    waiting_.push_back(&call);
  }

  /// Resumes the operations whose barriers are complete. Returns whether there were any.
  bool poll() {
    if (waiting_.empty()) return false;
    const auto resume_if_complete = [&](operation* call) {
      const bool complete = all_arrived(*call);
      if (!complete) return false;
      wake_neighbors(*call->region);
      ready_.complete_one(*call);
      return true;
    };
    return std::erase_if(waiting_, resume_if_complete) > 0;
  }

  /// Prepares to sleep. Returns false if there is already work to do.
  bool arm() {
    bool quiet = true;
    for (const operation* call : waiting_) {
      shared_region& region = *call->region;
      region.request_wake();
      if (all_arrived(*call)) return false;
      region.for_neighbors([&](int member) {
        const int peer = region.world_rank(member);
        const bool was_open = peers_.at(peer).opened;
        peer_state& neighbor = peers_.open(peer);
        // The barrier may complete before the stream opens, and the peer is then free to leave.
        if (!was_open) neighbor.optional_connection = true;
        quiet &= was_open;
        const bool has_left = neighbor.left && clock::now() >= neighbor.blame_after;
        if (has_left && !region.has_arrived(member)) throw peers_.peer_left_error(peer, *call);
      });
    }
    return quiet;
  }

  void abandon() { waiting_.clear(); }

 private:
  static constexpr int spin_polls = 4000;

  void wake_neighbors(shared_region& region) {
    region.for_neighbors([&](int member) {
      if (region.take_wake_request(member)) wake(region.world_rank(member));
    });
  }

  /// A sleeper whose stream is not open here yet is woken when it opens.
  [[gnu::noinline]] void wake(int rank) {
    peer_state& sleeper = peers_.at(rank);
    if (!sleeper.reachable()) return;
    if (sleeper.out.empty()) sleeper.out.enqueue({.kind = frame_kind::heartbeat});
    sleeper.out.flush(ready_);
  }

  bool all_arrived(const operation& call, int polls = 1) const {
    return call.region->all_arrived(polls, [&](int member, const shared_region::slot& theirs) {
      if (theirs.tag != call.envelope.tag || theirs.signature != call.envelope.signature) reject(call, member, theirs);
    });
  }

  /// Reports a mismatch. If the sequence numbers differ, one of the two members made a different earlier call.
  [[noreturn, gnu::noinline]] void reject(const operation& call, int member, const shared_region::slot& theirs) const {
    const int peer = call.region->world_rank(member);
    calls_.check(peer, {call.envelope.context, theirs.tag, theirs.signature});
    throw error{errc::mismatch,
                fmt::format("members disagree on collective {}: rank {} called {}, but rank {} made a different call",
                            call.envelope.tag, peers_.rank(), describe(call.envelope.signature), peer),
                peer};
  }

  peer_table& peers_;
  ready_queue& ready_;
  const collective_log& calls_;
  std::vector<operation*> waiting_;
};

}  // namespace gangway::detail
