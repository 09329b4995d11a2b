#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/detail/api/reducer.hpp>
#include <gangway/group/detail/p2p/frame.hpp>
#include <gangway/group/detail/progress/task.hpp>
#include <gangway/group/received.hpp>

namespace gangway::detail {

class shared_region;
class matcher;
struct topology;

/// Scratch memory that lives as long as its operation. A coroutine's local variables are unsafe for this: an exception
/// would free them while a peer is still reading.
class scratch_space {
 public:
  bytes take(std::size_t size) {
    if (size <= sizeof first_ && !std::exchange(first_taken_, true)) return bytes{first_}.first(size);
    return {blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
  }
  void release() { blocks_.clear(); }

 private:
  alignas(std::max_align_t) std::array<std::byte, 256> first_;
  bool first_taken_ = false;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
};

/// The state of one call on a group, from its start to its result.
struct operation {
  message_envelope envelope;
  /// In a sendrecv, the envelope holds the tag of the send.
  std::uint32_t receive_tag = 0;
  /// Stored here for the operation's `collective_context`, which keeps that small.
  matcher* messages = nullptr;
  const topology* group = nullptr;
  reducer reduction;
  scratch_space scratch;
  /// The collective's coroutine. Empty for a send or a receive.
  task body;
  std::coroutine_handle<> suspended;
  /// The number of unfinished sends and receives. The body resumes when it reaches 0.
  int pending = 0;
  /// The group's shared region, while the operation uses that instead of messages.
  shared_region* region = nullptr;

  duration timeout{};
  clock::time_point expiry = clock::time_point::max();
  bool has_waiter = false;
  /// Its waiter waits for any one of several calls, so this one need never finish.
  bool is_one_of_several = false;
  /// A background service or its client started it, so the peer's program takes no part.
  bool is_for_service = false;
  /// The waiting thread has a core to itself.
  bool may_spin = false;

  /// Once this is set, the engine never touches the operation again.
  std::atomic<bool> done = false;
  std::optional<error> failure;
  received result;
  std::vector<std::function<void()>> callbacks;

  /// Whether a message is for this call.
  bool accepts(const message_envelope& message) const {
    if (envelope.signature.collective()) return envelope.matches(message);
    return envelope.context == message.context && !message.signature.collective() &&
           tag_accepts(receive_tag, message.tag);
  }
};

/// The operations that are ready to be resumed.
class ready_queue {
 public:
  void add(operation& ready) { ready_.push_back(&ready); }

  /// Marks one of `owner`'s sends or receives as finished.
  void complete_one(operation& owner) {
    if (--owner.pending == 0) add(owner);
  }

  operation* next() {
    if (ready_.empty()) return nullptr;
    operation* const last = ready_.back();
    ready_.pop_back();
    return last;
  }

  void clear() { ready_.clear(); }

 private:
  std::vector<operation*> ready_;
};

}  // namespace gangway::detail
