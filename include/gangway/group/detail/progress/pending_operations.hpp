#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <gangway/core/detail/timeout_pause.hpp>
#include <gangway/group/detail/failure/timeout_diagnosis.hpp>

namespace gangway::detail {

/// The operations in progress, and their deadlines. Starts a `timeout_diagnosis` for the first that is overdue.
class pending_operations {
 public:
  pending_operations(peer_table& peers, duration heartbeat_timeout)
      : peers_{peers}, reply_timeout_{timeout_diagnosis::reply_timeout(heartbeat_timeout)} {}

  bool empty() const { return calls_.empty(); }
  operation& oldest() { return *calls_.front(); }

  void add(operation& call) { calls_.push_back(&call); }
  void remove(const operation& call) {
    if (diagnosis_ && &diagnosis_->subject() == &call) diagnosis_.reset();
    if (const auto found = std::ranges::find(calls_, &call); found != calls_.end()) calls_.take(found);
  }

  /// Sets an operation's deadline. This is done after its first sends, so that they do not wait for the clock to be
  /// read.
  void set_expiry(operation& call, clock::time_point now) {
    call.expiry = now + std::min<duration>(call.timeout, std::chrono::years{100});
    next_check_ = std::min(next_check_, call.expiry);
  }

  bool has_collective(std::uint32_t context) const {
    return std::ranges::any_of(calls_, [&](const operation* call) {
      return call->envelope.context == context && call->envelope.signature.collective();
    });
  }

  /// Records that the program will start no more calls.
  void mark_returned() { starts_no_more_ = true; }
  bool has_returned() const { return starts_no_more_ && std::ranges::all_of(calls_, &operation::is_for_service); }

  /// Throws if a thread waits for a call in which `peer` will never take part.
  void on_peer_returned(int peer) const {
    for (const operation* call : calls_) {
      if (!call->has_waiter || call->is_one_of_several || call->is_for_service) continue;
      const wait_report waiting = wait_report::of(*call, peers_, calls_.size() == 1);
      if (!std::ranges::binary_search(waiting.awaited, peer)) continue;
      throw error{errc::mismatch,
                  fmt::format("rank {} has returned from the body of worker.elastic, but rank {} still waits for it in "
                              "{}; all members must make the same calls",
                              peer, peers_.rank(), waiting.call),
                  peer};
    }
  }

  /// The reply to a peer's `wait_query`.
  wait_report report_wait() const {
    // A non-blocking receive that no thread waits for yet blocks nobody.
    const auto blocking = std::ranges::find_if(
        calls_, [](const operation* call) { return call->has_waiter || call->envelope.signature.collective(); });
    return blocking == calls_.end() ? wait_report{} : wait_report::of(**blocking, peers_, calls_.size() == 1);
  }

  /// Defers a reply to the next `check`: handling it may open a connection, which is not allowed while the transport is
  /// delivering.
  void queue_reply(int peer, const frame& head, const_bytes body) {
    replies_.push_back({peer, head, {body.begin(), body.end()}});
    next_check_ = clock::time_point::min();
  }

  clock::time_point next_check() const { return next_check_; }

  /// Checks the deadlines. Returns the error once a diagnosis has concluded.
  std::optional<error> check(clock::time_point now) {
    next_check_ = clock::time_point::max();
    for (operation* call : calls_) {
      if (const auto restart = timeout_pause::last_end(now); now >= call->expiry && now - restart < call->timeout) {
        set_expiry(*call, restart);
        if (diagnosis_ && &diagnosis_->subject() == call) diagnosis_.reset();
      }
      if (now < call->expiry) {
        next_check_ = std::min(next_check_, call->expiry);
      } else if (!diagnosis_) {
        diagnosis_.emplace(peers_, *call, calls_.size() == 1, ++diagnosis_count_, reply_timeout_);
      }
    }
    for (const auto& [peer, head, body] : std::exchange(replies_, {})) {
      if (diagnosis_) diagnosis_->on_reply(peer, head, body);
    }
    if (!diagnosis_) return std::nullopt;
    next_check_ = std::min(next_check_, diagnosis_->expiry());
    return diagnosis_->concluded(now) ? std::optional{diagnosis_->to_error()} : std::nullopt;
  }

 private:
  struct queued_reply {
    int peer;
    frame head;
    std::vector<std::byte> body;
  };

  peer_table& peers_;
  duration reply_timeout_;
  fifo<operation*> calls_;
  clock::time_point next_check_ = clock::time_point::max();
  std::optional<timeout_diagnosis> diagnosis_;
  std::uint64_t diagnosis_count_ = 0;
  std::vector<queued_reply> replies_;
  bool starts_no_more_ = false;
};

}  // namespace gangway::detail
