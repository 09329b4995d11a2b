#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/progress/operation.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Like a `request`, but it runs one call after another in the same memory, so it allocates nothing. The owner must
/// make sure that a call is done before it starts the next or destroys this object.
///
/// No function here wakes the progress thread. The owner must either wait or call `wake_progress_thread`.
class reusable_request {
 public:
  using callback = std::function<void()>;

  explicit reusable_request(const process_group& group);

  void send(int to, std::span<const std::byte> message, int tag);
  void receive(int from, std::span<std::byte> room, int tag);
  void barrier();

  bool done() const { return call_->done.load(std::memory_order_acquire); }

  /// Returns whether the call is done by the deadline.
  bool wait(deadline until);

  /// Waits, but returns early with a due callback that satisfies `wanted`, for the caller to run in place of the
  /// progress thread. Returns an empty function once the call is done or the deadline has passed.
  callback wait_for_callback(deadline until, const std::function<bool(const callback&)>& wanted);

  /// Both are valid once the call is done.
  const std::optional<error>& failure() const { return call_->failure; }
  const received& result() const { return call_->result; }

  /// Makes the progress thread run `next` once the call is done, even if it is done already.
  void then(callback next);

  /// Cancels a receive that no message has matched.
  void cancel();

 private:
  void start(call_plan&& plan);

  const communicator& group_;
  std::optional<operation> call_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/reusable_request.ipp>
#endif
