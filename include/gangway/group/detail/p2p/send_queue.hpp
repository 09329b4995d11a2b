#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/fifo.hpp>
#include <gangway/group/detail/api/transport_interface.hpp>
#include <gangway/group/detail/progress/operation.hpp>

namespace gangway::detail {

/// The frames that wait for room in the stream to one peer.
class send_queue {
 public:
  send_queue(transport_interface& transport, int peer) : transport_{transport}, peer_{peer} {}

  bool empty() const { return queue_.empty(); }

  /// Sends the frame at once if the stream has room, and returns whether it did. If not, `body` is borrowed until the
  /// queue reports completion to `owner`.
  bool send(frame head, const_bytes body, operation& owner) {
    head.length = static_cast<std::uint32_t>(body.size());
    const std::size_t sent = empty() ? transport_.send(peer_, object_bytes(head), body) : 0;
    if (sent == sizeof head + body.size()) return true;
    queue_.push_back({.head = head, .body = body, .sent = sent, .owner = &owner});
    return false;
  }

  /// Queues a frame with a copy of `body`. Unlike `send`, this is safe while the transport is delivering.
  [[gnu::noinline]] void enqueue(frame head, const_bytes body = {}) {
    head.length = static_cast<std::uint32_t>(body.size());
    queue_.push_back({.head = head, .body = body});
    queue_.back().own_body();
  }

  /// Queues a large message as data frames. It is borrowed until the queue reports completion to `owner`.
  void enqueue_data(std::uint64_t transfer, const_bytes message, operation& owner) {
    const auto length = static_cast<std::uint32_t>(std::min(message.size(), max_data_size));
    queue_.push_back({.head = {.kind = frame_kind::data, .length = length, .value = transfer},
                      .body = message.first(length),
                      .remaining_data = message.subspan(length),
                      .owner = &owner});
  }

  /// Sends as much as the stream takes, but stops after one data frame of a longer message. Returns whether it sent
  /// anything.
  [[gnu::noinline]] bool flush(ready_queue& ready) {
    bool moved = false;
    while (!empty()) {
      entry& next = queue_.front();
      const std::size_t of_head = std::min(next.sent, sizeof(frame));
      const std::size_t taken =
          transport_.send(peer_, object_bytes(next.head).subspan(of_head), next.body.subspan(next.sent - of_head));
      moved |= taken > 0;
      next.sent += taken;
      if (next.sent < sizeof(frame) + next.body.size()) break;
      const entry sent = queue_.take_front();
      if (!sent.remaining_data.empty()) {
        enqueue_data(sent.head.value, sent.remaining_data, *sent.owner);
        break;
      }
      if (sent.owner != nullptr) ready.complete_one(*sent.owner);
    }
    return moved;
  }

  /// Releases all borrowed buffers. The first frame is finished from a copy, because the transport has been offered it,
  /// and later frames can only follow it.
  void release_borrowed() {
    bool is_first = true;
    for (entry& queued : std::exchange(queue_, {})) {
      if (!std::exchange(is_first, false) && queued.owner != nullptr) continue;
      if (queued.owner != nullptr) queued.own_body();
      queued.remaining_data = {};
      queued.owner = nullptr;
      queue_.push_back(std::move(queued));
    }
  }

  void for_each_owner(const std::function<void(const operation&)>& visit) const {
    for (const entry& queued : queue_) {
      if (queued.owner != nullptr) visit(*queued.owner);
    }
  }

 private:
  struct entry {
    frame head;
    const_bytes body;
    const_bytes remaining_data;
    std::size_t sent = 0;
    operation* owner = nullptr;
    std::vector<std::byte> copy;

    void own_body() {
      copy.assign(body.begin(), body.end());
      body = copy;
    }
  };

  transport_interface& transport_;
  int peer_;
  fifo<entry> queue_;
};

}  // namespace gangway::detail
