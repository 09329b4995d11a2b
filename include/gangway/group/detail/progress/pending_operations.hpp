#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <gangway/group/detail/failure/timeout_diagnosis.hpp>

namespace gangway::detail {

/// The operations that are under way, and their deadlines. It inquires into the first that is overdue.
class active_calls {
 public:
  active_calls(link_table& links, duration heartbeat_timeout)
      : links_{links}, time_to_answer_{inquiry::time_to_answer(heartbeat_timeout)} {}

  bool empty() const { return calls_.empty(); }
  operation& oldest() { return *calls_.front(); }

  void add(operation& call) { calls_.push_back(&call); }
  void remove(const operation& call) {
    if (inquiry_ && &inquiry_->subject() == &call) inquiry_.reset();
    if (const auto found = std::ranges::find(calls_, &call); found != calls_.end()) calls_.take(found);
  }

  /// Starts the clock on an operation. This comes after its first sends, which need not wait for the time to be read.
  void set_expiry(operation& call, clock::time_point now) {
    call.expiry = now + std::min<duration>(call.timeout, std::chrono::years{100});
    next_check_ = std::min(next_check_, call.expiry);
  }

  /// For a peer that inquires.
  wait_report our_report() const {
    // A receive that nobody waits on yet holds nobody up.
    const auto blocking = std::ranges::find_if(
        calls_, [](const operation* call) { return call->has_waiter || call->about.call.collective(); });
    return blocking == calls_.end() ? wait_report{} : wait_report::of(**blocking, links_);
  }

  /// Following a report may open a link, which has to wait until the transport has finished delivering.
  void keep_report(int peer, const frame& head, const_bytes body) {
    reports_.push_back({peer, head, {body.begin(), body.end()}});
    next_check_ = clock::time_point::min();
  }

  clock::time_point next_check() const { return next_check_; }

  /// Does what is due. Gives the error, once an inquiry has found one.
  std::optional<error> check(clock::time_point now) {
    next_check_ = clock::time_point::max();
    for (const operation* call : calls_) {
      if (now < call->expiry) {
        next_check_ = std::min(next_check_, call->expiry);
      } else if (!inquiry_) {
        inquiry_.emplace(links_, *call, ++inquiries_, time_to_answer_);
      }
    }
    for (const auto& [peer, head, body] : std::exchange(reports_, {})) {
      if (inquiry_) inquiry_->take_report(peer, head, body);
    }
    if (!inquiry_) return std::nullopt;
    next_check_ = std::min(next_check_, inquiry_->expiry());
    return inquiry_->concluded(now) ? std::optional{inquiry_->verdict()} : std::nullopt;
  }

 private:
  struct unread_report {
    int peer;
    frame head;
    std::vector<std::byte> body;
  };

  link_table& links_;
  duration time_to_answer_;
  fifo<operation*> calls_;
  clock::time_point next_check_ = clock::time_point::max();
  std::optional<inquiry> inquiry_;
  std::uint64_t inquiries_ = 0;
  std::vector<unread_report> reports_;
};

}  // namespace gangway::detail
