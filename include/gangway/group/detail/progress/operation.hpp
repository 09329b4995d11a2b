#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/detail/api/reducer.hpp>
#include <gangway/group/detail/p2p/frame.hpp>
#include <gangway/group/detail/progress/task.hpp>
#include <gangway/group/received.hpp>

namespace gangway::detail {

class commons;
class exchange;
struct layout;

/// Working memory that lasts as long as an operation. A coroutine's own variables do not: an exception would free them
/// while a peer still reads.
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

/// One call on a group, from its start to its result.
struct operation {
  envelope about;
  /// Where it runs, for its `team`.
  exchange* post = nullptr;
  const layout* group = nullptr;
  reducer reduction;
  scratch_space scratch;
  /// Nothing, for a send or a receive.
  task body;
  std::coroutine_handle<> suspended;
  /// Sends and receives not yet finished. The body resumes when none is left.
  int pending = 0;
  /// Where it meets the others, while it does that instead of sending messages.
  commons* place = nullptr;

  duration timeout{};
  clock::time_point expiry = clock::time_point::max();
  bool has_waiter = false;
  /// That waiter has a core to itself.
  bool may_spin = false;

  /// Once this is set, the engine never touches the operation again.
  std::atomic<bool> done = false;
  std::optional<error> failure;
  received result;
  std::vector<std::function<void()>> callbacks;
};

/// The operations that can take their next step.
class agenda {
 public:
  void add(operation& ready) { ready_.push_back(&ready); }

  /// One of `owner`'s sends or receives has finished.
  void settle(operation& owner) {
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
