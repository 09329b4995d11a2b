#pragma once

#include <algorithm>
#include <set>

#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/mailbox.hpp>

namespace gangway::detail {

/// Joins threads of one process, through locked queues. It is the plainest transport, and the one for tests under TSan.
class inproc_transport {
 public:
  explicit inproc_transport(const membership& self) : rank_{self.rank}, home_{std::make_shared<mailbox>(self)} {
    station_directory::add(home_);
  }
  inproc_transport(const inproc_transport&) = delete;
  inproc_transport& operator=(const inproc_transport&) = delete;

  ~inproc_transport() {
    station_directory::remove(*home_);
    {
      const std::scoped_lock lock{home_->mutex};
      home_->closed = true;
      for (auto& [peer, lane] : home_->lanes) peers_.try_emplace(peer, lane.sender.lock());
    }
    for (const auto& [peer, theirs] : peers_) {
      if (theirs) end_lane(*theirs, rank_, "its thread left without a word");
    }
  }

  std::string address() const { return home_->address; }

  void connect(int peer, const std::string& address) {
    if (peers_.contains(peer)) return;
    const auto theirs = station_directory::find(address);
    if (theirs && theirs->credentials == home_->credentials) {
      const std::scoped_lock lock{theirs->mutex};
      if (!theirs->closed) {
        theirs->lanes[rank_].sender = home_;
        peers_[peer] = theirs;
        return;
      }
    }
    end_lane(*home_, peer, "this process has no such member of this job");
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    const auto found = peers_.find(peer);
    if (found == peers_.end() || !found->second) return 0;
    mailbox& theirs = *found->second;
    const std::scoped_lock lock{theirs.mutex};
    auto& lane = theirs.lanes[rank_];
    lane.sender = home_;
    const std::size_t before = lane.bytes.size();
    for (const auto part : {head, body}) {
      const auto fitting = part.first(std::min(part.size(), lane_capacity - lane.bytes.size()));
      lane.bytes.insert(lane.bytes.end(), fitting.begin(), fitting.end());
    }
    const std::size_t taken = lane.bytes.size() - before;
    lane.sender_wants_room = taken < head.size() + body.size();
    if (taken > 0) theirs.announce();
    return taken;
  }

  bool progress(inbox& sink) {
    if (std::exchange(armed_, false)) {
      const std::scoped_lock lock{home_->mutex};
      if (!std::exchange(home_->asleep, false)) home_->bell.silence();
    }
    if (!home_->news.exchange(false)) return false;
    for (int peer = -1; take_from_next_after(peer, sink);) {
    }
    return true;
  }

  bool arm() {
    const std::scoped_lock lock{home_->mutex};
    if (home_->news) return false;
    return armed_ = home_->asleep = true;
  }

  int descriptor() const { return home_->bell.get(); }

 private:
  static constexpr std::size_t lane_capacity = 256 << 10;

  static void end_lane(mailbox& at, int sender, const char* cause) {
    const std::scoped_lock lock{at.mutex};
    at.lanes[sender].end = cause;
    at.announce();
  }

  /// Delivers with the mutex released, so that senders are not held up.
  bool take_from_next_after(int& peer, inbox& sink) {
    std::unique_lock lock{home_->mutex};
    const auto next = home_->lanes.upper_bound(peer);
    if (next == home_->lanes.end()) return false;
    peer = next->first;
    auto& lane = next->second;
    taken_.clear();
    taken_.swap(lane.bytes);
    const auto sender = lane.sender.lock();
    const bool wants_room = std::exchange(lane.sender_wants_room, false);
    const char* const end = std::exchange(lane.end, nullptr);
    lock.unlock();

    if (sender) peers_.try_emplace(peer, sender);
    if (sender && wants_room) {
      const std::scoped_lock theirs{sender->mutex};
      sender->announce();
    }
    if (!taken_.empty()) sink.deliver(peer, taken_);
    if (end != nullptr && lost_.insert(peer).second) sink.lose(peer, end);
    return true;
  }

  int rank_;
  std::shared_ptr<mailbox> home_;
  std::map<int, std::shared_ptr<mailbox>> peers_;
  std::set<int> lost_;
  std::vector<std::byte> taken_;
  bool armed_ = false;
};

}  // namespace gangway::detail
