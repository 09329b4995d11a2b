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
class outbox {
 public:
  outbox(transport_interface& transport, int peer) : transport_{transport}, peer_{peer} {}

  bool empty() const { return queue_.empty(); }

  /// Sends at once if the stream has room, and says whether it had. If not, `body` is borrowed until `owner` is
  /// settled.
  bool send(frame head, const_bytes body, operation& owner) {
    head.length = static_cast<std::uint32_t>(body.size());
    const std::size_t sent = empty() ? transport_.send(peer_, object_bytes(head), body) : 0;
    if (sent == sizeof head + body.size()) return true;
    queue_.push_back({.head = head, .body = body, .sent = sent, .owner = &owner});
    return false;
  }

  /// Queues a frame with a copy of `body`. Unlike `send`, this is safe while the transport is delivering.
  [[gnu::noinline]] void post(frame head, const_bytes body = {}) {
    head.length = static_cast<std::uint32_t>(body.size());
    queue_.push_back({.head = head, .body = body});
    queue_.back().own_body();
  }

  /// Queues a large message, which is borrowed until `owner` is settled.
  void post_pieces(std::uint64_t offer, const_bytes message, operation& owner) {
    const auto length = static_cast<std::uint32_t>(std::min(message.size(), piece_size));
    queue_.push_back({.head = {.kind = frame_kind::piece, .length = length, .value = offer},
                      .body = message.first(length),
                      .later_pieces = message.subspan(length),
                      .owner = &owner});
  }

  /// Sends what there is room for, up to the end of one piece, and says whether there was any.
  [[gnu::noinline]] bool flush(agenda& ready) {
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
      if (!sent.later_pieces.empty()) {
        post_pieces(sent.head.value, sent.later_pieces, *sent.owner);
        break;
      }
      if (sent.owner != nullptr) ready.settle(*sent.owner);
    }
    return moved;
  }

  /// Lets go of all that is borrowed. A frame that has begun is finished from a copy, so that others can follow it.
  void release_borrowed() {
    for (entry& queued : std::exchange(queue_, {})) {
      if (queued.owner != nullptr && queued.sent == 0) continue;
      if (queued.owner != nullptr) queued.own_body();
      queued.later_pieces = {};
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
    const_bytes later_pieces;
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
