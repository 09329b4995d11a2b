#pragma once

#include <algorithm>
#include <set>

#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/mailbox.hpp>

namespace gangway::detail {

/// The implementation of `transport::inproc`: a sender appends to the receiver's `mailbox`.
class inproc_transport {
 public:
  explicit inproc_transport(const membership& self) : rank_{self.rank}, mailbox_{std::make_shared<mailbox>(self)} {
    mailbox_directory::add(mailbox_);
  }
  inproc_transport(const inproc_transport&) = delete;
  inproc_transport& operator=(const inproc_transport&) = delete;

  ~inproc_transport() {
    mailbox_directory::remove(*mailbox_);
    {
      const std::scoped_lock lock{mailbox_->mutex};
      mailbox_->closed = true;
      for (auto& [peer, stream] : mailbox_->streams) peers_.try_emplace(peer, stream.sender.lock());
    }
    for (const auto& [peer, theirs] : peers_) {
      if (theirs) end_stream(*theirs, rank_, "its in-process transport was destroyed");
    }
  }

  std::string address() const { return mailbox_->address; }

  void connect(int peer, const std::string& address) {
    if (peers_.contains(peer)) return;
    const auto theirs = mailbox_directory::find(address);
    {
      const std::scoped_lock lock{mailbox_->mutex};
      auto& incoming = mailbox_->streams[peer];
      if (theirs && theirs->credentials == mailbox_->credentials) incoming.sender = theirs;
    }
    if (theirs && theirs->credentials == mailbox_->credentials) {
      const std::scoped_lock lock{theirs->mutex};
      if (!theirs->closed) {
        theirs->streams[rank_].sender = mailbox_;
        peers_[peer] = theirs;
        return;
      }
    }
    end_stream(*mailbox_, peer, "no member of this job has its address in this process (inproc connects only threads)");
  }

  void disconnect(int peer) {
    std::unique_lock lock{mailbox_->mutex};
    const auto removed = mailbox_->streams.extract(peer);
    lock.unlock();
    if (const auto theirs = removed ? removed.mapped().sender.lock() : nullptr) {
      end_stream(*theirs, rank_, "it closed its in-process stream");
    }
    peers_.erase(peer);
    lost_.erase(peer);
  }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
    const auto found = peers_.find(peer);
    if (found == peers_.end() || !found->second) return 0;
    mailbox& theirs = *found->second;
    const std::scoped_lock lock{theirs.mutex};
    if (!theirs.streams.contains(rank_)) return 0;
    auto& stream = theirs.streams[rank_];
    const std::size_t before = stream.bytes.size();
    for (const auto part : {head, body}) {
      const auto fitting = part.first(std::min(part.size(), stream_capacity - stream.bytes.size()));
      stream.bytes.insert(stream.bytes.end(), fitting.begin(), fitting.end());
    }
    const std::size_t taken = stream.bytes.size() - before;
    stream.sender_wants_room = taken < head.size() + body.size();
    if (taken > 0) theirs.notify();
    return taken;
  }

  bool progress(inbox& sink) {
    if (std::exchange(armed_, false)) {
      const std::scoped_lock lock{mailbox_->mutex};
      if (!std::exchange(mailbox_->asleep, false)) mailbox_->wakeup.clear();
    }
    if (!mailbox_->has_input.exchange(false)) return false;
    for (int peer = -1; deliver_next_stream(peer, sink);) {
    }
    return true;
  }

  bool arm() {
    const std::scoped_lock lock{mailbox_->mutex};
    if (mailbox_->has_input) return false;
    return armed_ = mailbox_->asleep = true;
  }

  int descriptor() const { return mailbox_->wakeup.get(); }

 private:
  static constexpr std::size_t stream_capacity = 256 << 10;

  static void end_stream(mailbox& at, int sender, const char* cause) {
    const std::scoped_lock lock{at.mutex};
    if (!at.streams.contains(sender)) return;
    at.streams[sender].end = cause;
    at.notify();
  }

  /// Delivers from the first stream after `peer`, and advances `peer` to it. Returns false if there is none. The mutex
  /// is released during delivery, so that senders are not blocked.
  bool deliver_next_stream(int& peer, inbox& sink) {
    std::unique_lock lock{mailbox_->mutex};
    const auto next = mailbox_->streams.upper_bound(peer);
    if (next == mailbox_->streams.end()) return false;
    peer = next->first;
    auto& stream = next->second;
    taken_.clear();
    taken_.swap(stream.bytes);
    const auto sender = stream.sender.lock();
    const bool wants_room = std::exchange(stream.sender_wants_room, false);
    const char* const end = std::exchange(stream.end, nullptr);
    lock.unlock();

    if (sender) peers_.try_emplace(peer, sender);
    if (sender && wants_room) {
      const std::scoped_lock theirs{sender->mutex};
      sender->notify();
    }
    if (!taken_.empty()) sink.deliver(peer, taken_);
    if (end != nullptr && lost_.insert(peer).second) sink.lose(peer, end);
    return true;
  }

  int rank_;
  std::shared_ptr<mailbox> mailbox_;
  std::map<int, std::shared_ptr<mailbox>> peers_;
  std::set<int> lost_;
  std::vector<std::byte> taken_;
  bool armed_ = false;
};

}  // namespace gangway::detail
