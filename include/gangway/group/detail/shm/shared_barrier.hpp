#pragma once

#include <vector>

#include <gangway/group/detail/failure/collective_log.hpp>
#include <gangway/group/detail/p2p/peer_table.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// Runs the barriers of collectives that use a group's shared region. Waking a sleeping member and detecting a lost one
/// still go through the transport.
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
    // Check this after polling: its fence waits for our slot to be written, and the polling overlaps that wait.
    if (call.region->take_wake_request()) {
      peers_.queue_heartbeats();
      peers_.flush(ready_);
    }
    if (complete) return;
    ++call.pending;
    waiting_.push_back(&call);
  }

  /// Resumes the operations whose barriers are complete. Returns whether there were any.
  bool poll() {
    if (waiting_.empty()) return false;
    const auto resume_if_complete = [&](operation* call) {
      const bool complete = all_arrived(*call);
      if (complete) ready_.complete_one(*call);
      return complete;
    };
    return std::erase_if(waiting_, resume_if_complete) > 0;
  }

  /// Prepares to sleep, by asking the first missing member for a wake-up. Returns false if there is already work to do.
  bool arm() {
    for (const operation* call : waiting_) {
      if (all_arrived(*call)) return false;
      const int member = call->region->first_absent();
      const int peer = call->region->world_rank(member);
      const bool was_open = peers_.at(peer).opened;
      peer_state& awaited = peers_.open(peer);
      // The barrier may complete before the stream opens, and the peer is then free to leave.
      if (!was_open) awaited.optional_connection = true;
      if (!call->region->request_wake(member)) return false;
      if (awaited.left && clock::now() >= awaited.blame_after) throw peers_.peer_left_error(peer, *call);
      if (!was_open) return false;
    }
    return true;
  }

  void abandon() { waiting_.clear(); }

 private:
  static constexpr int spin_polls = 4000;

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
